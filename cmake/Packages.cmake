# What `cpack` makes of the installed files: a tarball and, where Debian's tools are, a .deb.

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME covey)
set(CPACK_PACKAGE_FILE_NAME covey-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Covey project" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION "Covey runs one sequential-looking task program on a whole MPI job.
This package has its libraries, headers, programs and manual.")
set(CPACK_STRIP_FILES ON)

set(CPACK_GENERATOR TGZ)
find_program(COVEY_DPKG_SHLIBDEPS dpkg-shlibdeps)
find_program(COVEY_FILE_PROGRAM file)
if(COVEY_DPKG_SHLIBDEPS AND COVEY_FILE_PROGRAM)
  set(COVEY_HAS_DEB ON)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# dpkg-shlibdeps finds what the binaries load. The headers also need MPI's, and the programs its launcher.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(COVEY_HAS_OPEN_MPI)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libopenmpi-dev, openmpi-bin")
else()
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libmpich-dev, mpich")
endif()
# For linking the static library.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libhwloc-dev, libjansson-dev, libyaml-dev")

include(CPack)
