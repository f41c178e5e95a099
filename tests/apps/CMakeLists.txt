# The apps' readers and verifier, and the command lines of the apps and the benchmark.

set(COVEY_SHARED_INPUTS "" CACHE PATH "A folder of public input files, for the tests that use them")

add_executable(test_readers test_readers.c)
target_link_libraries(test_readers PRIVATE app_files PkgConfig::CMOCKA)
covey_test(apps.readers COMMAND test_readers)

add_executable(test_drafts test_drafts.c)
target_link_libraries(test_drafts PRIVATE covey_support PkgConfig::CMOCKA)
covey_test(apps.drafts COMMAND test_drafts)

add_executable(mortal-gemm mortal.c ${PROJECT_SOURCE_DIR}/apps/gemm/main.c)
target_link_libraries(mortal-gemm PRIVATE app_gemm)
target_link_options(mortal-gemm PRIVATE LINKER:--wrap=covey_submit,--wrap=MPI_Ssend)
covey_test(apps.killed COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/killed.sh
  $<TARGET_FILE_DIR:mortal-gemm> ${MPIEXEC_EXECUTABLE})

add_executable(blas-user blas_user.c)
target_link_libraries(blas-user PRIVATE Covey::covey PkgConfig::OPENBLAS)
covey_test(apps.blas COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/blas.sh $<TARGET_FILE_DIR:blas-user>
  ${MPIEXEC_EXECUTABLE})

add_executable(test_verifier test_verifier.c)
target_link_libraries(test_verifier PRIVATE app_gemm PkgConfig::CMOCKA)
covey_test(apps.verifier.1 RANKS 1 COMMAND test_verifier)
covey_test(apps.verifier.4 RANKS 4 COMMAND test_verifier)

add_executable(test_factor_check test_factor_check.c)
target_link_libraries(test_factor_check PRIVATE app_cholesky PkgConfig::CMOCKA)
covey_test(apps.factor_check RANKS 4 COMMAND test_factor_check)

function(command_line_test name)
  covey_test(apps.${name} ${ARGN} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh
    $<TARGET_FILE_DIR:covey-gemm> ${MPIEXEC_EXECUTABLE} ${COVEY_SHARED_INPUTS})
endfunction()

foreach(name usage generated files cholesky bench small_tasks balancing two_hosts public_matrix
    graphs public_graphs preempt cold)
  command_line_test(${name})
endforeach()
command_line_test(gpu LABELS gpu)
command_line_test(cholesky_gpu LABELS gpu)
command_line_test(graphs_gpu LABELS gpu)
command_line_test(preempt_gpu LABELS gpu)
command_line_test(nccl LABELS gpu)
