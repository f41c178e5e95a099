# Small programs to start from.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
add_executable(running_sum running_sum.c)
target_link_libraries(running_sum PRIVATE Covey::covey)
