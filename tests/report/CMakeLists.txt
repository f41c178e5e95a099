# covey-report: its findings and figures on made-up traces, its command line, and real runs.

add_library(made_up_traces STATIC made_up.c)
target_include_directories(made_up_traces PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(made_up_traces PUBLIC tool_report tool_covey)

add_executable(large-trace large_trace.c)
target_link_libraries(large-trace PRIVATE made_up_traces)

foreach(part diagnosis figures)
  add_executable(test-report-${part} test_${part}.c study.c)
  target_link_libraries(test-report-${part} PRIVATE made_up_traces PkgConfig::CMOCKA)
  covey_test(report.${part} COMMAND test-report-${part})
endforeach()

function(report_test name)
  covey_test(report.${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh
    $<TARGET_FILE_DIR:covey-report> ${MPIEXEC_EXECUTABLE} ${ARGN})
endfunction()
report_test(command ${PROJECT_SOURCE_DIR}/tests/fuzz/seeds/trace/two_ranks.json)
report_test(runs)
report_test(browser $<TARGET_FILE:large-trace>)
