# What every program needs under COVEY_SANITIZE, so that only Covey's own faults are reported.

foreach(shim keep_plugins mpi_leaks mpi_races)
  add_library(${shim} OBJECT sanitizers/${shim}.c)
  target_link_libraries(${shim} PRIVATE MPI::MPI_C)
endforeach()
if(NOT COVEY_SANITIZE)
  return()
endif()

foreach(library covey covey_internal)
  target_sources(${library} INTERFACE $<TARGET_OBJECTS:keep_plugins>)
  if(COVEY_SANITIZE MATCHES address)
    target_sources(${library} INTERFACE $<TARGET_OBJECTS:mpi_leaks>)
  elseif(COVEY_SANITIZE MATCHES thread)
    target_sources(${library} INTERFACE $<TARGET_OBJECTS:mpi_races>)
  endif()
endforeach()

# Some tests ask for more memory than there is.
list(APPEND COVEY_TEST_ENVIRONMENT ASAN_OPTIONS=allocator_may_return_null=1
  UBSAN_OPTIONS=print_stacktrace=1
  LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_LIST_DIR}/leaks.txt:print_suppressions=0
  TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_LIST_DIR}/threads.txt:allocator_may_return_null=1:halt_on_error=1)
