# Each way of getting Covey, used by a program outside the tree from C11 and from C++17.

# Here the program only meets the warnings and clang-tidy.
add_library(install_user OBJECT user/user.c)
target_link_libraries(install_user PRIVATE Covey::covey)

# A user's program has no sanitizers, and a folder that is given absolutely is no part of the prefix.
if(NOT COVEY_INSTALL OR NOT PROJECT_IS_TOP_LEVEL OR NOT COVEY_CXX_COMPILER OR COVEY_SANITIZE
    OR IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}")
  return()
endif()

string(REGEX REPLACE "mpicc([^/]*)$" "mpicxx\\1" mpicxx ${MPI_C_COMPILER})
set(variables CMAKE=${CMAKE_COMMAND} CPACK=${CMAKE_CPACK_COMMAND} CC=${CMAKE_C_COMPILER}
  CXX=${COVEY_CXX_COMPILER} MPICC=${MPI_C_COMPILER} MPICXX=${mpicxx} MPIEXEC=${MPIEXEC_EXECUTABLE}
  BINDIR=${CMAKE_INSTALL_BINDIR} LIBDIR=${CMAKE_INSTALL_LIBDIR})

function(install_test name)
  covey_test(install.${name} COMMAND env ${variables} sh ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh
    ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(install.${name} PROPERTIES TIMEOUT 600)
endfunction()

install_test(prefix)
install_test(tarball)
if(COVEY_HAS_DEB)
  install_test(deb)
endif()
find_package(Git QUIET)
if(GIT_FOUND)
  install_test(fetch)
endif()

# Debian installs both families side by side.
if(COVEY_HAS_OPEN_MPI)
  find_program(COVEY_OTHER_MPICC mpicc.mpich)
else()
  find_program(COVEY_OTHER_MPICC mpicc.openmpi)
endif()
if(COVEY_OTHER_MPICC)
  install_test(other_mpi ${COVEY_OTHER_MPICC})
endif()
