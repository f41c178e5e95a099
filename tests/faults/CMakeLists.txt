# What breaks, runs out or grows large.

foreach(part exhaustion finalize scale soak transport)
  covey_test_program(test-faults-${part} test_${part}.c)
  target_link_libraries(test-faults-${part} PRIVATE runtime_harness)
endforeach()

foreach(run all.multiple one.multiple one.single early.multiple early.single)
  string(REPLACE "." ";" arguments ${run})
  covey_test(faults.finalize.${run} RANKS 2 COMMAND test-faults-finalize ${arguments})
endforeach()
covey_test(faults.finalize.alone RANKS 1 COMMAND test-faults-finalize all single)
covey_test(faults.transport.2.single RANKS 2 COMMAND test-faults-transport single)
covey_test(faults.transport.3.multiple RANKS 3 COMMAND test-faults-transport)

# scripts/soak runs it for long enough to judge the memory.
covey_test(faults.soak RANKS 2 COMMAND test-faults-soak 1)

# Sanitizers need much address space, and several times the memory.
if(NOT COVEY_SANITIZE)
  covey_test(faults.exhaustion RANKS 2 COMMAND test-faults-exhaustion single)
  covey_test(faults.scale RANKS 2 COMMAND test-faults-scale)
endif()

# The test doubles are built again here, so that their own allocations never fail.
set(from_libc malloc calloc realloc aligned_alloc strdup mmap pthread_create)
get_target_property(doubles test_device SOURCES)
list(TRANSFORM doubles PREPEND ../runtime/)
add_library(sweep_doubles OBJECT ${doubles} ../runtime/harness.c)
set_target_properties(sweep_doubles PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(sweep_doubles PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(sweep_doubles PRIVATE covey_internal PkgConfig::CMOCKA)
covey_test_program(test-faults-sweep test_sweep.c scarcity.c $<TARGET_OBJECTS:sweep_doubles>)
foreach(name IN LISTS from_libc)
  target_compile_definitions(sweep_doubles PRIVATE ${name}=__real_${name})
endforeach()
foreach(name IN LISTS from_libc ITEMS pool_reserve pool_take)
  target_link_options(test-faults-sweep PRIVATE LINKER:--wrap=${name})
endforeach()
covey_test(faults.sweep.1 RANKS 1 COMMAND test-faults-sweep node.policy=dmdap)
covey_test(faults.sweep.2 RANKS 2 COMMAND test-faults-sweep)

if(COVEY_HAS_CUDA)
  add_executable(test-faults-cuda test_cuda.cu)
  set_target_properties(test-faults-cuda PROPERTIES CUDA_RUNTIME_LIBRARY Static)
  target_compile_options(test-faults-cuda PRIVATE -Xcompiler=-Wno-missing-field-initializers)
  target_link_libraries(test-faults-cuda PRIVATE Covey::covey)
  covey_test(faults.cuda RANKS 1 LABELS gpu COMMAND test-faults-cuda)
endif()
