# Sharing out cores and GPUs, on synthetic hosts.

add_library(placement_hosts STATIC hosts.c)
target_include_directories(placement_hosts PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(placement_hosts PRIVATE covey_internal PkgConfig::CMOCKA)

foreach(part cores gpus properties probe quota)
  covey_test_program(test-placement-${part} test_${part}.c)
  target_link_libraries(test-placement-${part} PRIVATE placement_hosts)
  covey_test(placement.${part} COMMAND test-placement-${part})
endforeach()
