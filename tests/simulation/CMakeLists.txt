# The real market and balancers on simulated ranks. Its time is simulated, so its figures are exact.

add_executable(simulate-balancing main.c events.c)
target_include_directories(simulate-balancing PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(simulate-balancing PRIVATE covey_internal)

covey_test(simulation.steal COMMAND simulate-balancing steal 4096 1 1.15)
covey_test(simulation.diffuse COMMAND simulate-balancing diffuse 400 1 1.5)
