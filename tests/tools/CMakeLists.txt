# covey-info and covey-tune. No test depends on how long a run takes: times are made up.

foreach(part search config)
  add_executable(test-tune-${part} test_${part}.c)
  target_link_libraries(test-tune-${part} PRIVATE tool_tune PkgConfig::CMOCKA)
  covey_test(tools.tune_${part} COMMAND test-tune-${part})
endforeach()

add_executable(simulated-info ${PROJECT_SOURCE_DIR}/tools/info/main.c ../plan/simulated_covey.c
  ../runtime/test_device.c ../runtime/test_loader.c ../runtime/test_partition.c
  ../runtime/test_transport.c)
target_include_directories(simulated-info PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(simulated-info PRIVATE tool_info)
target_link_options(simulated-info PRIVATE LINKER:--wrap=covey_open)

function(tool_test name)
  covey_test(tools.${name} ${ARGN} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh
    $<TARGET_FILE_DIR:covey-info> ${MPIEXEC_EXECUTABLE} $<TARGET_FILE_DIR:simulated-info>)
endfunction()

foreach(name info tune tune_processes)
  tool_test(${name})
endforeach()
tool_test(gpu LABELS gpu)
