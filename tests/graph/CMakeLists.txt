# Loading, checking and saving graphs. One program, since starting MPI takes longer than most tests.

add_executable(test_graph main.c reference.c support.c test_formats.c test_kronecker.c
  test_public.c test_refusals.c test_saving.c test_verify.c)
target_link_libraries(test_graph PRIVATE app_graph PkgConfig::CMOCKA)
foreach(ranks 1 2 3)
  covey_test(graph.${ranks} RANKS ${ranks} COMMAND test_graph ${COVEY_SHARED_INPUTS})
endforeach()
