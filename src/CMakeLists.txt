# The library, shared and static. It is also built as covey_internal, through which tests reach inner parts.

file(GLOB sources CONFIGURE_DEPENDS *.c base/*.c node/*.c node/sharing/*.c cluster/*.c cluster/migration/*.c
  policies/*.c)
if(COVEY_HAS_CUDA)
  list(APPEND sources cuda/call.c cuda/driver.c cuda/nvtx.c cuda/runtimes.c)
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

set(dependencies Threads::Threads PkgConfig::COVEY_HWLOC PkgConfig::COVEY_YAML PkgConfig::COVEY_JANSSON m
  ${CMAKE_DL_LIBS} $<$<BOOL:${COVEY_HAS_CUDA}>:CUDA::cudart> $<$<BOOL:${COVEY_HAS_NCCL}>:Covey::nccl>)

# What a user gets. An installed Covey has its own paths, and finds MPI anew.
function(covey_interface name)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${name} PUBLIC $<BUILD_INTERFACE:MPI::MPI_C>)
  # Without these, <mpi.h> brings a C++ program MPI's old C++ bindings, which need another library.
  target_compile_definitions(${name} INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endfunction()

function(covey_library name type scope)
  add_library(${name} ${type} ${ARGN})
  covey_interface(${name})
  set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET hidden)
  target_compile_definitions(${name} PRIVATE COVEY_VERSION="${PROJECT_VERSION}")
  target_compile_options(${name} PRIVATE -fno-semantic-interposition)
  target_include_directories(${name} ${scope} ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} ${scope} covey_support ${dependencies})
endfunction()

covey_library(covey_objects OBJECT PUBLIC ${sources})
set_target_properties(covey_objects PROPERTIES POSITION_INDEPENDENT_CODE ON EXCLUDE_FROM_ALL ON)
if(COVEY_TESTS)
  covey_library(covey_internal STATIC PUBLIC $<TARGET_OBJECTS:covey_objects>)
endif()

# A task passes through a dozen files, and the calls between them would be much of its cost.
include(CheckIPOSupported)
set(has_ipo OFF)
if(CMAKE_BUILD_TYPE STREQUAL "Release" OR CMAKE_INTERPROCEDURAL_OPTIMIZATION)
  check_ipo_supported(RESULT has_ipo LANGUAGES C)
endif()
if(has_ipo)
  covey_library(covey SHARED PRIVATE ${sources})
  set_target_properties(covey PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON EXPORT_COMPILE_COMMANDS OFF)
  # GCC's usual limits leave many of those calls in, at a tenth of an empty task's time.
  target_compile_options(covey PRIVATE
    "$<$<C_COMPILER_ID:GNU>:--param=max-inline-insns-auto=120;--param=inline-unit-growth=150>")
  set(objects $<TARGET_OBJECTS:covey>)
  set(merge_flags ${CMAKE_C_COMPILE_OPTIONS_IPO})
else()
  set(objects $<TARGET_OBJECTS:covey_objects>)
  set(merge_flags "")
  covey_library(covey SHARED PRIVATE ${objects})
endif()
add_library(Covey::covey ALIAS covey)
set_target_properties(covey PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(covey PRIVATE LINKER:-Bsymbolic-functions)

# The static library is the shared one's objects merged into one of plain machine code. So it is optimised
# across files whatever compiler links it, and its inner names can be made local.
list(APPEND objects $<TARGET_OBJECTS:covey_support>)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  list(APPEND merge_flags -flinker-output=nolto-rel)
endif()
set(merged ${CMAKE_CURRENT_BINARY_DIR}/covey-$<CONFIG>.o)
add_custom_command(OUTPUT ${merged} DEPENDS ${objects} covey covey_support
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -fPIC ${merge_flags} -o ${merged} ${objects}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${merged}
  COMMENT "Merging Covey's objects" COMMAND_EXPAND_LISTS VERBATIM)
add_library(covey_static STATIC ${merged})
add_library(Covey::covey_static ALIAS covey_static)
covey_interface(covey_static)
set_target_properties(covey_static PROPERTIES OUTPUT_NAME covey LINKER_LANGUAGE C
  ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
target_link_libraries(covey_static PRIVATE "$<BUILD_INTERFACE:${dependencies}>")
# A policy in a shared object must call the program's copy of Covey.
target_link_options(covey_static INTERFACE LINKER:--export-dynamic-symbol=covey_*)
if(NOT COVEY_INSTALL)
  set_target_properties(covey_static PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
