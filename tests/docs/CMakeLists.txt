# The manual: its code compiles, its config files are accepted, and its links lead somewhere.

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(code sh ${here}/code.sh ${PROJECT_SOURCE_DIR})

set(folders ${MPI_C_INCLUDE_DIRS} ${OPENBLAS_INCLUDE_DIRS})
if(COVEY_HAS_CUDA)
  list(APPEND folders ${CUDAToolkit_INCLUDE_DIRS})
else()
  list(PREPEND code env WITHOUT_CUDA=1)
endif()
list(TRANSFORM folders PREPEND "-isystem;")
set(includes -I${PROJECT_SOURCE_DIR}/include ${folders} -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX)

# A fragment need not use what it declares.
set(flags -fsyntax-only -Werror -Wall -Wextra -Wpedantic -Wno-unused -Wno-unused-parameter
  -Wno-missing-field-initializers ${includes})
covey_test(docs.c COMMAND ${code} c ${CMAKE_C_COMPILER} -std=c11 ${flags})
if(COVEY_CXX_COMPILER)
  covey_test(docs.cpp COMMAND ${code} cpp ${COVEY_CXX_COMPILER} -std=c++17 ${flags})
endif()
if(COVEY_HAS_CUDA)
  covey_test(docs.cuda COMMAND ${code} cuda ${CMAKE_CUDA_COMPILER} -std=c++17 -w ${includes}
    --ptx -o ${CMAKE_CURRENT_BINARY_DIR}/unused.ptx)
endif()

covey_test_program(check-config check_config.c)
covey_test(docs.configs COMMAND ${code} yaml $<TARGET_FILE:check-config>)
covey_test(docs.links COMMAND sh ${here}/links.sh ${PROJECT_SOURCE_DIR})
covey_test(docs.api_index COMMAND sh ${here}/api_index.sh ${PROJECT_SOURCE_DIR})
covey_test(docs.mistakes COMMAND sh ${here}/mistakes.sh $<TARGET_FILE:check-config>
  ${CMAKE_C_COMPILER} -std=c11 ${flags})
