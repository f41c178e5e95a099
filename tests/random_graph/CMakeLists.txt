# Seeded random programs, compared bit for bit with sequential execution.

add_executable(test-random-graph main.c balancer.c delays.c kernels.c pieces.c sharing.c steps.c tasks.c value.c)
target_link_libraries(test-random-graph PRIVATE test_device)
if(COVEY_HAS_CUDA)
  target_sources(test-random-graph PRIVATE backend_cuda.cu)
else()
  target_sources(test-random-graph PRIVATE backend_no_cuda.c)
endif()

# Each run is POLICY.RANKS.THREADS. Without devices the staged policies differ little.
set(runs_none steal.1.multiple steal.2.multiple steal.2.single steal.4.multiple steal.4.single
  steal.8.multiple eager.2.single priority.4.multiple dmdas.1.multiple affinity.2.multiple)
set(runs_cuda steal.1.multiple steal.2.single steal.4.multiple eager.2.multiple priority.1.multiple
  dmda.2.multiple dmdap.1.multiple dmdap.4.single dmdas.4.multiple affinity.2.single)
set(runs_test steal.1.multiple steal.2.single steal.4.multiple steal.8.single eager.2.multiple
  priority.4.single dmda.2.single dmdap.1.multiple dmdap.4.single dmdap.8.multiple dmdas.2.multiple
  affinity.1.multiple affinity.4.multiple)

set(seed 0)
foreach(devices none test cuda)
  set(labels)
  if(devices STREQUAL cuda)
    set(labels LABELS gpu)
  endif()
  foreach(run IN LISTS runs_${devices})
    string(REPLACE "." ";" parts ${run})
    list(POP_FRONT parts policy ranks threads)
    if(devices STREQUAL cuda AND ranks GREATER 1)
      set(seeds 2) # Ranks that share a GPU take turns on it, which is slow.
    elseif(ranks GREATER 4)
      set(seeds 4)
    else()
      set(seeds 6)
    endif()
    covey_test(random_graph.${devices}.${run} RANKS ${ranks} ${labels}
      COMMAND test-random-graph ${devices} ${policy} ${threads} ${seed} ${seeds})
    math(EXPR seed "${seed} + 100")
  endforeach()
endforeach()

# The tightest bounds, under which most tasks wait in the window.
covey_test(random_graph.test.bounded.2.multiple RANKS 2 COMMAND test-random-graph test dmdas multiple 5000 6)
set_property(TEST random_graph.test.bounded.2.multiple APPEND PROPERTY ENVIRONMENT
  COVEY_POLICY_CPU_TASKS=1 COVEY_POLICY_GPU_TASKS=1)

add_dependencies(test-random-graph newest_policy)
covey_test(random_graph.test.newest.2.multiple RANKS 2 COMMAND test-random-graph test newest multiple 5100 6)
set_property(TEST random_graph.test.newest.2.multiple APPEND PROPERTY ENVIRONMENT
  COVEY_POLICY_LIBRARY=$<TARGET_FILE:newest_policy>)
