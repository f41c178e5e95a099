# Small programs to start from.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
foreach(name smallest running_sum)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE Covey::covey)
endforeach()
