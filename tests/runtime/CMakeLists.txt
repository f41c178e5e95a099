# The runtime through its public API: on CPUs, on test devices and across ranks.

add_library(test_device STATIC test_device.c test_loader.c test_partition.c test_transport.c
  faulty_transport.c)
target_include_directories(test_device PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_device PUBLIC covey_internal)

add_library(runtime_harness STATIC harness.c)
target_link_libraries(runtime_harness PUBLIC test_device PkgConfig::CMOCKA)

set(plain_parts acquire destroyed events lifetime memory misuse modes reshape sizes)
set(policy_parts failure gpu_data gpu_pipeline order submission)
set(cluster_parts agreement direct homes layouts migration ownership shared_modes transfers)

foreach(part IN LISTS plain_parts policy_parts cluster_parts)
  covey_test_program(test-runtime-${part} test_${part}.c)
  target_link_libraries(test-runtime-${part} PRIVATE runtime_harness)
endforeach()

foreach(part IN LISTS plain_parts)
  covey_test(runtime.${part} RANKS 1 COMMAND test-runtime-${part})
endforeach()

foreach(part IN LISTS policy_parts)
  foreach(policy steal dmdap)
    covey_test(runtime.${part}.${policy} RANKS 1 COMMAND test-runtime-${part} node.policy=${policy})
  endforeach()
endforeach()

foreach(part IN LISTS cluster_parts)
  foreach(ranks 2 4)
    covey_test(runtime.${part}.${ranks}.multiple RANKS ${ranks} COMMAND test-runtime-${part})
    covey_test(runtime.${part}.${ranks}.single RANKS ${ranks} COMMAND test-runtime-${part} single)
  endforeach()
endforeach()

covey_test_program(test-runtime-stalls test_disagreements.c test_stalls.c)
target_link_libraries(test-runtime-stalls PRIVATE models_support)
covey_test(runtime.stalls.2.single RANKS 2 COMMAND test-runtime-stalls single)
covey_test(runtime.stalls.3.multiple RANKS 3 COMMAND test-runtime-stalls)

foreach(level funneled serialized)
  covey_test(runtime.migration.3.${level} RANKS 3 COMMAND test-runtime-migration ${level})
endforeach()

covey_test_program(test-runtime-eviction test_eviction.c)
target_link_libraries(test-runtime-eviction PRIVATE runtime_harness)
covey_test(runtime.eviction RANKS 1 COMMAND test-runtime-eviction)

covey_test_program(test-runtime-gemm-traffic test_gemm_traffic.c
  ${PROJECT_SOURCE_DIR}/apps/gemm/order.c)
target_include_directories(test-runtime-gemm-traffic PRIVATE ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(test-runtime-gemm-traffic PRIVATE runtime_harness m)
covey_test(runtime.gemm_traffic RANKS 1 COMMAND test-runtime-gemm-traffic)
