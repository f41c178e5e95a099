# Profiles, the planner and plans.

function(plan_script_test name script)
  covey_test(plan.${name} ${ARGN} COMMAND sh ${PROJECT_SOURCE_DIR}/tests/apps/${script}.sh
    $<TARGET_FILE_DIR:covey-plan> ${MPIEXEC_EXECUTABLE})
endfunction()

plan_script_test(gpu plans_gpu LABELS gpu)

# The library once more, on test devices. As a shared one it keeps its inner names from the app's.
add_library(simulated_covey SHARED simulated_covey.c ../runtime/test_device.c
  ../runtime/test_loader.c ../runtime/test_transport.c $<TARGET_OBJECTS:covey>)
get_target_property(has_ipo covey INTERPROCEDURAL_OPTIMIZATION_RELEASE)
set_target_properties(simulated_covey PROPERTIES C_VISIBILITY_PRESET hidden
  INTERPROCEDURAL_OPTIMIZATION_RELEASE ${has_ipo})
target_include_directories(simulated_covey PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(simulated_covey PRIVATE covey_internal)

add_executable(simulated-bfs simulated_bfs.c)
target_include_directories(simulated-bfs PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(simulated-bfs PRIVATE simulated_covey app_bfs)
target_link_options(simulated-bfs PRIVATE LINKER:--wrap=covey_open)
