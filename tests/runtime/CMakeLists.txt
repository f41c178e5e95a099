# The runtime through its public API: on CPUs, on test devices and across ranks.

add_library(test_device STATIC test_device.c)
target_include_directories(test_device PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_device PUBLIC covey_internal)
