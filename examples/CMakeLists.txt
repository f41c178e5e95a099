# Small programs to start from.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
foreach(name smallest running_sum cuda_file)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE Covey::covey)
endforeach()

add_library(newest_policy MODULE newest_policy.c)
set_target_properties(newest_policy PROPERTIES PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_link_libraries(newest_policy PRIVATE Covey::covey Threads::Threads)

# cuda_file loads this at run time. The program itself needs only a C compiler.
if(COVEY_HAS_CUDA)
  set(ptx ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/cuda_file.ptx)
  add_custom_command(OUTPUT ${ptx} DEPENDS cuda_file.cu
    COMMAND ${CMAKE_CUDA_COMPILER} --ptx -o ${ptx} ${CMAKE_CURRENT_SOURCE_DIR}/cuda_file.cu)
  add_custom_target(cuda_file_ptx DEPENDS ${ptx})
  add_dependencies(cuda_file cuda_file_ptx)
endif()
