# Profiles, the planner and plans.

foreach(part files planner)
  add_executable(test-plan-${part} test_${part}.c)
  target_link_libraries(test-plan-${part} PRIVATE app_plan PkgConfig::CMOCKA)
endforeach()
covey_test(plan.files COMMAND test-plan-files ${CMAKE_CURRENT_SOURCE_DIR})
covey_test(plan.planner COMMAND test-plan-planner)

# The library once more, on test devices. As a shared one it keeps its inner names from the app's.
add_library(simulated_covey SHARED simulated_covey.c ../runtime/test_device.c
  ../runtime/test_loader.c ../runtime/test_partition.c ../runtime/test_transport.c $<TARGET_OBJECTS:covey>)
get_target_property(has_ipo covey INTERPROCEDURAL_OPTIMIZATION_RELEASE)
set_target_properties(simulated_covey PROPERTIES C_VISIBILITY_PRESET hidden
  INTERPROCEDURAL_OPTIMIZATION_RELEASE ${has_ipo})
target_include_directories(simulated_covey PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(simulated_covey PRIVATE covey_internal)

add_executable(simulated-bfs simulated_bfs.c)
target_include_directories(simulated-bfs PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(simulated-bfs PRIVATE simulated_covey app_bfs)
target_link_options(simulated-bfs PRIVATE LINKER:--wrap=covey_open)

set(scripts ${PROJECT_SOURCE_DIR}/tests/apps)
set(common $<TARGET_FILE_DIR:covey-plan> ${MPIEXEC_EXECUTABLE})
covey_test(plan.commands COMMAND sh ${scripts}/plans.sh ${common} ${CMAKE_CURRENT_SOURCE_DIR})
covey_test(plan.simulated COMMAND sh ${scripts}/plans_simulated.sh ${common}
  $<TARGET_FILE:simulated-bfs>)
covey_test(plan.gpu LABELS gpu COMMAND sh ${scripts}/plans_gpu.sh ${common})
