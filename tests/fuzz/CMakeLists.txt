# scripts/fuzz builds and runs the harnesses. Here they only meet the warnings and clang-tidy.

add_library(fuzz_harnesses OBJECT fuzz.c fuzz_config.c fuzz_graph.c fuzz_matrix.c fuzz_model.c
  fuzz_plan.c fuzz_profile.c fuzz_trace.c)
target_include_directories(fuzz_harnesses PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzz_harnesses PRIVATE app_graph app_plan tool_report)
