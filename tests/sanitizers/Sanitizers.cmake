# What every program needs under COVEY_SANITIZE, so that only Covey's own faults are reported.

add_library(keep_plugins OBJECT sanitizers/keep_plugins.c)
add_library(mpi_leaks OBJECT sanitizers/mpi_leaks.c)
target_link_libraries(mpi_leaks PRIVATE MPI::MPI_C)
if(NOT COVEY_SANITIZE)
  return()
endif()

foreach(library covey covey_internal)
  target_sources(${library} INTERFACE $<TARGET_OBJECTS:keep_plugins>)
  if(COVEY_SANITIZE MATCHES address)
    target_sources(${library} INTERFACE $<TARGET_OBJECTS:mpi_leaks>)
  endif()
endforeach()

# Some tests ask for more memory than there is.
list(APPEND COVEY_TEST_ENVIRONMENT ASAN_OPTIONS=allocator_may_return_null=1
  UBSAN_OPTIONS=print_stacktrace=1
  LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_LIST_DIR}/leaks.txt:print_suppressions=0
  TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_LIST_DIR}/threads.txt:allocator_may_return_null=1:halt_on_error=1)
