# Contexts and queues: on CPUs, on the test device, on a real GPU and across ranks.

foreach(part contexts queues schedulers ranks gpu)
  covey_test_program(test-sharing-${part} test_${part}.c)
  target_link_libraries(test-sharing-${part} PRIVATE models_support)
endforeach()

target_sources(test-sharing-gpu PRIVATE backend_test_device.c)
if(COVEY_HAS_CUDA)
  target_sources(test-sharing-gpu PRIVATE backend_cuda.cu)
  target_link_libraries(test-sharing-gpu PRIVATE CUDA::cublas)
else()
  target_sources(test-sharing-gpu PRIVATE backend_no_cuda.c)
endif()

foreach(part contexts queues schedulers gpu)
  covey_test(sharing.${part} RANKS 1 COMMAND test-sharing-${part})
endforeach()
covey_test(sharing.ranks RANKS 2 COMMAND test-sharing-ranks)
covey_test(sharing.cuda RANKS 1 LABELS gpu COMMAND test-sharing-gpu cuda.devices=1 cuda)
