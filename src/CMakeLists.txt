# The library. Its objects also go into covey_internal, through which tests reach inner parts.

file(GLOB sources CONFIGURE_DEPENDS *.c base/*.c node/*.c cluster/*.c cluster/migration/*.c
  policies/*.c)
if(COVEY_HAS_CUDA)
  list(APPEND sources cuda/call.c cuda/driver.c)
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND sources cuda/function.c)
  else()
    list(APPEND sources cuda/function_absent.c)
  endif()
else()
  list(APPEND sources cuda/absent.c)
endif()
if(COVEY_HAS_NCCL)
  list(APPEND sources cuda/nccl.c)
else()
  list(APPEND sources cuda/nccl_absent.c)
endif()

add_library(covey_objects OBJECT ${sources})
set_target_properties(covey_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_compile_definitions(covey_objects PRIVATE COVEY_VERSION="${PROJECT_VERSION}")
target_compile_options(covey_objects PRIVATE -fno-semantic-interposition)
target_include_directories(covey_objects PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(covey_objects PUBLIC MPI::MPI_C Threads::Threads PkgConfig::HWLOC PkgConfig::YAML
  PkgConfig::JANSSON m ${CMAKE_DL_LIBS}
  $<$<BOOL:${COVEY_HAS_CUDA}>:CUDA::cudart> $<$<BOOL:${COVEY_HAS_NCCL}>:Covey::nccl>)

add_library(covey_internal STATIC)
target_link_libraries(covey_internal PUBLIC covey_objects)

add_library(covey SHARED)
add_library(Covey::covey ALIAS covey)
set_target_properties(covey PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(covey PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(covey PUBLIC MPI::MPI_C PRIVATE covey_objects)
# Without these, <mpi.h> brings a C++ program MPI's old C++ bindings, which need another library.
target_compile_definitions(covey INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_options(covey PRIVATE LINKER:-Bsymbolic-functions)
