# Finds what the library needs, and sets COVEY_HAS_CUDA. Apps and tests find their own extras.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(MPI 3 REQUIRED COMPONENTS C)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.1)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

set(COVEY_HAS_CUDA OFF)
if(COVEY_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    # The project's own CUDA kernels are simple, so PTX for the oldest GPU that CUDA 13 serves is
    # enough: the driver compiles it for whichever GPU it finds.
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
    endif()
    set(CMAKE_CUDA_STANDARD 17)
    set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
    enable_language(CUDA)
    find_package(CUDAToolkit 12 REQUIRED)
    set(COVEY_HAS_CUDA ON)
  elseif(NOT COVEY_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "COVEY_CUDA is ${COVEY_CUDA}, but nvcc was not found: put it on PATH")
  endif()
endif()
message(STATUS "Covey uses CUDA: ${COVEY_HAS_CUDA}")
