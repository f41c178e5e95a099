# Open MPI and MPICH, each with its derivatives, give MPI's types different sizes. So a program must use
# the family that Covey was built with.

include(CheckSymbolExists)

function(covey_is_open_mpi mpi_target result)
  set(CMAKE_REQUIRED_LIBRARIES ${mpi_target})
  set(CMAKE_REQUIRED_DEFINITIONS -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX)
  set(CMAKE_REQUIRED_QUIET ON)
  check_symbol_exists(OPEN_MPI mpi.h covey_sees_open_mpi)
  if(covey_sees_open_mpi)
    set(${result} ON PARENT_SCOPE)
  else()
    set(${result} OFF PARENT_SCOPE)
  endif()
  unset(covey_sees_open_mpi CACHE) # The user may yet choose another MPI.
endfunction()
