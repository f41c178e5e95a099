# The project's own rules: its layers, its exported symbols, its public headers and what it has released.

set(here ${CMAKE_CURRENT_SOURCE_DIR})
covey_test(project.layers COMMAND sh ${here}/layers.sh ${PROJECT_SOURCE_DIR})
covey_test(project.layers.violations COMMAND sh ${here}/layers_violations.sh)
covey_test(project.exports COMMAND sh ${here}/exports.sh
  ${CMAKE_NM} $<TARGET_FILE:covey> ${PROJECT_SOURCE_DIR}/include/covey)

find_program(COVEY_AWK awk REQUIRED)
add_custom_command(OUTPUT released.c DEPENDS released.awk released.txt VERBATIM
  COMMAND ${COVEY_AWK} -f ${here}/released.awk ${here}/released.txt > released.c)
add_executable(test-released released.c)
set_target_properties(test-released PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(test-released PRIVATE Covey::covey)
covey_test(project.released RANKS 1 COMMAND test-released)

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/covey/*.h)
set(system_folders ${MPI_C_INCLUDE_DIRS})
if(COVEY_HAS_CUDA)
  list(APPEND system_folders ${CUDAToolkit_INCLUDE_DIRS})
else()
  list(FILTER headers EXCLUDE REGEX "/cublas\\.h$")
endif()
list(TRANSFORM system_folders PREPEND -isystem)

# A compiler takes each file that it is given as a translation unit of its own.
set(units)
foreach(header IN LISTS headers)
  cmake_path(GET header STEM name)
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  file(CONFIGURE OUTPUT ${unit} CONTENT "#include <covey/@name@.h>\n#include <covey/@name@.h>\n" @ONLY)
  list(APPEND units ${unit})
endforeach()
set(check -fsyntax-only -Werror -I${PROJECT_SOURCE_DIR}/include ${system_folders} ${units})

covey_test(project.headers.c11 COMMAND ${CMAKE_C_COMPILER} -std=c11 ${COVEY_C_WARNINGS} ${check})
find_program(COVEY_CXX_COMPILER NAMES c++ g++ clang++)
covey_test(project.headers.c++17 COMMAND ${COVEY_CXX_COMPILER} -x c++ -std=c++17
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef ${check})
if(NOT COVEY_CXX_COMPILER)
  set_tests_properties(project.headers.c++17 PROPERTIES DISABLED ON)
else()
  enable_language(CXX)
  add_executable(test-consumer consumer.cpp)
  target_link_libraries(test-consumer PRIVATE Covey::covey)
  covey_test(project.links.c++ RANKS 1 COMMAND test-consumer)
endif()

# Only an old CUDA toolkit builds these, so here they meet the warnings and clang-tidy.
add_library(old_cuda_parts OBJECT ${PROJECT_SOURCE_DIR}/src/cuda/function_absent.c
  ${PROJECT_SOURCE_DIR}/src/cuda/sharing_absent.c)
target_link_libraries(old_cuda_parts PRIVATE covey_internal)
