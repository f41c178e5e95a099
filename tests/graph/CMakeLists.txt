# Loading, checking and saving graphs. One program, since starting MPI takes longer than most tests.

add_executable(test_graph main.c reference.c support.c test_formats.c test_kronecker.c
  test_refusals.c test_saving.c test_verify.c)
target_link_libraries(test_graph PRIVATE app_graph PkgConfig::CMOCKA)
foreach(ranks 1 2 3)
  covey_test(graph.${ranks} RANKS ${ranks} COMMAND test_graph)
endforeach()

add_executable(test_searches searches.c random.c reference.c support.c ../random_graph/balancer.c)
target_include_directories(test_searches PRIVATE .. ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_searches PRIVATE app_bfs app_sssp PkgConfig::CMOCKA)
foreach(ranks 1 2 3 5)
  covey_test(graph.searches.${ranks} RANKS ${ranks} COMMAND test_searches cpu ${ranks}00 12)
endforeach()
covey_test(graph.searches.gpu RANKS 1 LABELS gpu COMMAND test_searches gpu 0 30)
