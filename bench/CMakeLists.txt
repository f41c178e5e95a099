# covey-bench. A peer's file is added only where the peer is found.

add_executable(covey-bench main.c contest.c machine.c region.c walk.c
  cholesky_case/case.c cholesky_case/with_covey.c cholesky_case/with_lapack.c
  gemm_case/case.c gemm_case/lineup.c gemm_case/with_covey.c gemm_case/with_openblas.c
  imbalance_case/case.c imbalance_case/shape.c imbalance_case/with_covey.c
  imbalance_case/with_mpi.c imbalance_case/work.c latency_case/case.c
  small_tasks/graph.c small_tasks/idle.c small_tasks/metg.c small_tasks/overhead.c
  small_tasks/runner.c small_tasks/tracing.c small_tasks/with_covey.c)
target_include_directories(covey-bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(covey-bench PRIVATE app_cholesky app_gemm)

if(COVEY_HAS_CUDA)
  target_sources(covey-bench PRIVATE gpu.c cholesky_case/with_cusolver.c gemm_case/with_cublas.c
    imbalance_case/work_cuda.cu latency_case/count_cuda.cu
    small_tasks/link_cuda.cu small_tasks/with_launches.c)
endif()

find_package(OpenMP QUIET COMPONENTS C)
if(TARGET OpenMP::OpenMP_C)
  target_sources(covey-bench PRIVATE small_tasks/team.c small_tasks/with_mpi.c
    small_tasks/with_openmp.c)
  target_link_libraries(covey-bench PRIVATE OpenMP::OpenMP_C)
endif()

# Distributions build these two for Open MPI, and a program cannot load two MPIs.
option(COVEY_BENCH_PEERS "Build covey-bench with ScaLAPACK and StarPU where they are found"
  ${COVEY_HAS_OPEN_MPI})
if(COVEY_BENCH_PEERS)
  pkg_search_module(SCALAPACK QUIET IMPORTED_TARGET scalapack-openmpi scalapack)
  pkg_search_module(STARPU QUIET IMPORTED_TARGET starpumpi-1.4 starpumpi-1.3)
endif()

if(TARGET PkgConfig::SCALAPACK)
  target_sources(covey-bench PRIVATE gemm_case/with_scalapack.c)
  target_link_libraries(covey-bench PRIVATE PkgConfig::SCALAPACK)
endif()

if(TARGET PkgConfig::STARPU)
  target_sources(covey-bench PRIVATE starpu_session.c gemm_case/with_starpu.c
    small_tasks/with_starpu.c)
  target_link_libraries(covey-bench PRIVATE PkgConfig::STARPU)
endif()
