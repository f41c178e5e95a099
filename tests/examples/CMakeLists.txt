# The examples, on one rank and on several. tests/models runs cuda_file, and tests/policies
# newest_policy.

function(example_test name ranks)
  covey_test(examples.${name}.${ranks} ${ARGN} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/examples.sh
    $<TARGET_FILE_DIR:smallest> ${MPIEXEC_EXECUTABLE} ${name} ${ranks})
endfunction()

foreach(ranks 1 3)
  foreach(name smallest running_sum flame one_submitter particles cpu_and_cuda)
    example_test(${name} ${ranks})
  endforeach()
endforeach()

if(TARGET block_cyclic)
  example_test(block_cyclic 1)
  example_test(block_cyclic 6)
endif()

if(COVEY_HAS_CUDA)
  example_test(on_gpu 1 LABELS gpu)
  example_test(on_gpu 2 LABELS gpu)
endif()
