# The containers, allocators, estimators and decisions, each on its own.

foreach(part arena backoff balancers chain label link map pool turns)
  covey_test_program(test-base-${part} test_${part}.c)
  covey_test(base.${part} COMMAND test-base-${part})
endforeach()

# Without the library, so that the test can play the runtime's side of the policy interface.
add_executable(test-base-queue test_queue.c ${PROJECT_SOURCE_DIR}/src/policies/queue.c)
target_include_directories(test-base-queue PRIVATE ${PROJECT_SOURCE_DIR}/tests
  ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(test-base-queue PRIVATE Threads::Threads PkgConfig::CMOCKA)
covey_test(base.queue COMMAND test-base-queue)
