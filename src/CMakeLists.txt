# The library. It is also built as covey_internal, through which tests reach inner parts.

file(GLOB sources CONFIGURE_DEPENDS *.c base/*.c node/*.c node/sharing/*.c cluster/*.c cluster/migration/*.c
  policies/*.c)
if(COVEY_HAS_CUDA)
  list(APPEND sources cuda/call.c cuda/driver.c cuda/runtimes.c)
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND sources cuda/function.c cuda/sharing.c)
  else()
    list(APPEND sources cuda/function_absent.c cuda/sharing_absent.c)
  endif()
else()
  list(APPEND sources cuda/absent.c)
endif()
if(COVEY_HAS_NCCL)
  list(APPEND sources cuda/nccl.c)
else()
  list(APPEND sources cuda/nccl_absent.c)
endif()

function(covey_library name type scope)
  add_library(${name} ${type} ${ARGN})
  set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET hidden)
  target_compile_definitions(${name} PRIVATE COVEY_VERSION="${PROJECT_VERSION}")
  target_compile_options(${name} PRIVATE -fno-semantic-interposition)
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${scope} ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC MPI::MPI_C ${scope} Threads::Threads PkgConfig::HWLOC PkgConfig::YAML
    PkgConfig::JANSSON covey_support m ${CMAKE_DL_LIBS} $<$<BOOL:${COVEY_HAS_CUDA}>:CUDA::cudart>
    $<$<BOOL:${COVEY_HAS_NCCL}>:Covey::nccl>)
endfunction()

covey_library(covey_objects OBJECT PUBLIC ${sources})
set_target_properties(covey_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(COVEY_TESTS)
  covey_library(covey_internal STATIC PUBLIC $<TARGET_OBJECTS:covey_objects>)
endif()

# A task passes through a dozen files, and the calls between them would be much of its cost.
include(CheckIPOSupported)
if(CMAKE_BUILD_TYPE STREQUAL Release)
  check_ipo_supported(RESULT has_ipo LANGUAGES C)
endif()
if(has_ipo)
  covey_library(covey SHARED PRIVATE ${sources})
  set_target_properties(covey PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON EXPORT_COMPILE_COMMANDS OFF)
else()
  covey_library(covey SHARED PRIVATE $<TARGET_OBJECTS:covey_objects>)
endif()
add_library(Covey::covey ALIAS covey)
set_target_properties(covey PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# Without these, <mpi.h> brings a C++ program MPI's old C++ bindings, which need another library.
target_compile_definitions(covey INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_options(covey PRIVATE LINKER:-Bsymbolic-functions)
