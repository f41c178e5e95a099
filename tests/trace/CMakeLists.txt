# Traces, task graphs and NVTX ranges.

add_library(trace_support STATIC reading.c traced.c)
target_link_libraries(trace_support PUBLIC runtime_harness)

foreach(part files ranks tasks)
  covey_test_program(test-trace-${part} test_${part}.c)
  target_link_libraries(test-trace-${part} PRIVATE trace_support)
endforeach()
covey_test(trace.files RANKS 2 COMMAND test-trace-files)
covey_test(trace.ranks.2.single RANKS 2 COMMAND test-trace-ranks single)
covey_test(trace.ranks.3.multiple RANKS 3 COMMAND test-trace-ranks)
covey_test(trace.tasks RANKS 1 COMMAND test-trace-tasks)

covey_test_program(test-trace-check check_file.c)
target_link_libraries(test-trace-check PRIVATE trace_support)
