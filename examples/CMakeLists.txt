# Small programs to start from.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
foreach(name smallest running_sum)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE Covey::covey)
endforeach()

add_library(newest_policy MODULE newest_policy.c)
set_target_properties(newest_policy PROPERTIES PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_link_libraries(newest_policy PRIVATE Covey::covey Threads::Threads)
