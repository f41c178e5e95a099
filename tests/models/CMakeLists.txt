# Performance models and kernels' implementations: on made-up times, on disk, and in a runtime.

add_library(models_support STATIC made_up.c sandbox.c)
target_link_libraries(models_support PUBLIC runtime_harness)

foreach(part IN ITEMS choice prediction store timing cuda_files files implementations sampling saving)
  covey_test_program(test-models-${part} test_${part}.c)
  target_link_libraries(test-models-${part} PRIVATE models_support)
endforeach()

foreach(part choice prediction store timing)
  covey_test(models.${part} COMMAND test-models-${part})
endforeach()
foreach(part files implementations)
  covey_test(models.${part} RANKS 1 COMMAND test-models-${part})
endforeach()
foreach(ranks 1 3)
  covey_test(models.saving.${ranks} RANKS ${ranks} COMMAND test-models-saving)
endforeach()
covey_test(models.sampling RANKS 2 COMMAND test-models-sampling)

covey_test(models.example RANKS 1 COMMAND cuda_file $<TARGET_FILE_DIR:cuda_file>/cuda_file.ptx)
set_tests_properties(models.example PROPERTIES PASS_REGULAR_EXPRESSION "y ends in 2997,")

if(COVEY_HAS_CUDA)
  # The test compiles this for the GPU that it finds. The library shows mistakes on hosts with none.
  add_library(models_functions OBJECT functions.cu)
  target_include_directories(models_functions PRIVATE ${PROJECT_SOURCE_DIR}/include)
  covey_test(models.cuda_files LABELS gpu COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/cuda_files.sh
    ${PROJECT_SOURCE_DIR} ${CMAKE_CUDA_COMPILER} $<TARGET_FILE:cuda_file>
    $<TARGET_FILE:test-models-cuda_files>)
endif()
