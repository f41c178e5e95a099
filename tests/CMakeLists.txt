# What all tests share. Each folder registers its own.

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# Open MPI's settings go by environment, which other MPIs ignore: run as root in containers, put
# more ranks than cores, leave binding to Covey, and stay off the network.
set(COVEY_TEST_ENVIRONMENT OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo)
# Otherwise mpirun lingers for a second or two after a test has been skipped.
list(APPEND COVEY_TEST_ENVIRONMENT OMPI_MCA_odls_base_sigkill_timeout=0)
# No test depends on an earlier run, or leaves anything in the user's cache.
list(APPEND COVEY_TEST_ENVIRONMENT COVEY_MODELS_LOAD=false COVEY_MODELS_SAVE=false
  XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache)

include(sanitizers/Sanitizers.cmake)

# covey_test_program(NAME SOURCES...): a cmocka program that can reach the library's inner parts.
function(covey_test_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE covey_internal PkgConfig::CMOCKA)
endfunction()

# covey_test(NAME [RANKS n] [LABELS ...] COMMAND ...): under mpirun if RANKS is given. A test that
# exits with 77 is reported as skipped.
function(covey_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" RANKS "LABELS;COMMAND")
  list(POP_FRONT test_COMMAND program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  if(test_RANKS)
    set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${test_RANKS})
  endif()
  add_test(NAME ${name} COMMAND ${launcher} ${program} ${test_COMMAND})
  set(environment ${COVEY_TEST_ENVIRONMENT})
  # Reading the PCI tree is half of what mpirun takes to start. hwloc then ignores made-up hosts.
  if(NOT gpu IN_LIST test_LABELS AND NOT name MATCHES ^placement)
    list(APPEND environment HWLOC_COMPONENTS=-pci,-linux:pci,-linux:io,-opencl,-gl)
  endif()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 120
    SKIP_RETURN_CODE 77 LABELS "${test_LABELS}")
endfunction()

# The library's own tests have the label "library", and a target that builds only them.
add_custom_target(library-tests)
foreach(folder base settings placement runtime faults models sharing policies random_graph trace)
  add_subdirectory(${folder})
  set_property(DIRECTORY ${folder} PROPERTY LABELS library)
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM targets settings-page)
  add_dependencies(library-tests ${targets})
endforeach()
add_dependencies(library-tests cuda_file running_sum)

foreach(folder simulation apps graph plan fuzz project docs install examples report tools)
  add_subdirectory(${folder})
endforeach()
