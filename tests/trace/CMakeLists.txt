# Traces, task graphs and NVTX ranges.

add_library(trace_support STATIC reading.c traced.c)
target_link_libraries(trace_support PUBLIC runtime_harness)

function(trace_program name)
  covey_test_program(test-trace-${name} ${ARGN})
  target_link_libraries(test-trace-${name} PRIVATE trace_support)
endfunction()

function(trace_script name)
  covey_test(trace.${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh
    ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${MPIEXEC_EXECUTABLE} ${ARGN})
endfunction()

foreach(part clocks files ranks tasks)
  trace_program(${part} test_${part}.c)
endforeach()
target_link_options(test-trace-clocks PRIVATE LINKER:--wrap=clock_gettime)
target_link_options(test-trace-files PRIVATE LINKER:--wrap=malloc)
covey_test(trace.clocks RANKS 3 COMMAND test-trace-clocks)
covey_test(trace.files RANKS 2 COMMAND test-trace-files)
covey_test(trace.ranks.2.single RANKS 2 COMMAND test-trace-ranks single)
covey_test(trace.ranks.3.multiple RANKS 3 COMMAND test-trace-ranks)
covey_test(trace.tasks RANKS 1 COMMAND test-trace-tasks)

trace_program(gpu test_gpu.c backend_test_device.c)
covey_test(trace.gpu RANKS 1 COMMAND test-trace-gpu)

trace_program(graph graph_program.c)
trace_script(graph)
trace_program(check check_file.c)
trace_script(random)

if(COVEY_HAS_CUDA)
  trace_program(cuda test_gpu.c backend_cuda.c)
  covey_test(trace.cuda RANKS 1 LABELS gpu COMMAND test-trace-cuda)

  add_library(nvtx_tool MODULE nvtx_tool.c)
  target_include_directories(nvtx_tool SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  trace_program(nvtx nvtx_program.c)
  add_dependencies(test-trace-nvtx nvtx_tool)
  trace_script(nvtx $<TARGET_FILE:nvtx_tool>)
endif()
