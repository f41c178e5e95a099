# Small programs to start from. README.md says what each shows.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
foreach(name smallest running_sum flame_after one_submitter particles cpu_and_cuda cuda_file)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE Covey::covey m)
endforeach()

add_executable(flame_before flame_before.c)
target_link_libraries(flame_before PRIVATE MPI::MPI_C m)

add_library(newest_policy MODULE newest_policy.c)
set_target_properties(newest_policy PROPERTIES PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_link_libraries(newest_policy PRIVATE Covey::covey Threads::Threads)

if(COVEY_HAS_CUDA)
  target_sources(cpu_and_cuda PRIVATE cpu_and_cuda.cu)
  target_compile_definitions(cpu_and_cuda PRIVATE WITH_CUDA)

  # cuda_file loads this at run time. The program itself needs only a C compiler.
  set(ptx ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/cuda_file.ptx)
  add_custom_command(OUTPUT ${ptx} DEPENDS cuda_file.cu
    COMMAND ${CMAKE_CUDA_COMPILER} --ptx -o ${ptx} ${CMAKE_CURRENT_SOURCE_DIR}/cuda_file.cu)
  add_custom_target(cuda_file_ptx DEPENDS ${ptx})
  add_dependencies(cuda_file cuda_file_ptx)
endif()

# Distributions build a ScaLAPACK for each MPI, and a program cannot load two MPIs.
if(COVEY_HAS_OPEN_MPI)
  pkg_search_module(EXAMPLE_SCALAPACK QUIET IMPORTED_TARGET scalapack-openmpi scalapack)
else()
  pkg_search_module(EXAMPLE_SCALAPACK QUIET IMPORTED_TARGET scalapack-mpich scalapack)
endif()
if(TARGET PkgConfig::EXAMPLE_SCALAPACK)
  add_executable(block_cyclic block_cyclic.c)
  target_link_libraries(block_cyclic PRIVATE Covey::covey PkgConfig::EXAMPLE_SCALAPACK m)
endif()
