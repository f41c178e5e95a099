# The node policies: alone on a model of a rank, and then as the runtime chooses and loads them.

# model_rank.c plays the runtime's side of the policy interface, in place of the library's.
foreach(part rules stages)
  covey_test_program(test-policies-${part} test_${part}.c model_rank.c)
  covey_test(policies.${part} COMMAND test-policies-${part})
endforeach()

foreach(library no_policy unusable_policy)
  add_library(${library} MODULE ${library}.c)
  target_include_directories(${library} PRIVATE ${PROJECT_SOURCE_DIR}/include)
endforeach()

covey_test_program(test-policies-choice test_choice.c)
target_link_libraries(test-policies-choice PRIVATE runtime_harness)
add_dependencies(test-policies-choice newest_policy no_policy unusable_policy)
target_compile_definitions(test-policies-choice PRIVATE CONFIGS="${PROJECT_SOURCE_DIR}/configs"
  NEWEST_POLICY="$<TARGET_FILE:newest_policy>" NO_POLICY="$<TARGET_FILE:no_policy>"
  UNUSABLE_POLICY="$<TARGET_FILE:unusable_policy>")
covey_test(policies.choice RANKS 2 COMMAND test-policies-choice)

# The example, in a program that knows nothing of it.
covey_test(policies.example RANKS 2 COMMAND running_sum)
set_tests_properties(policies.example PROPERTIES PASS_REGULAR_EXPRESSION "^36\n$")
set_property(TEST policies.example APPEND PROPERTY ENVIRONMENT COVEY_NODE_POLICY=newest
  COVEY_POLICY_LIBRARY=$<TARGET_FILE:newest_policy>)
