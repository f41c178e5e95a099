# The apps, and the libraries that they share with the benchmarks and the tests.

pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET GLOBAL openblas)
pkg_check_modules(LAPACKE REQUIRED IMPORTED_TARGET GLOBAL lapacke)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)

# Without MPI or Covey, so that the parsers can be tested and fuzzed alone.
add_library(app_files STATIC common/failure.c common/files.c common/input.c common/output.c
  matrix/market.c matrix/npy.c matrix/reader.c)
target_include_directories(app_files PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(app_files PUBLIC covey_support PkgConfig::ZLIB m)

# Bound to neither form of the library, since the tools link its inner parts.
add_library(app_frame STATIC common/app.c common/job.c common/median.c common/options.c
  common/parallel.c common/progress.c)
target_include_directories(app_frame PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(app_frame PUBLIC app_files MPI::MPI_C PkgConfig::JANSSON Threads::Threads)

add_library(app_common STATIC common/measure.c common/report.c)
target_link_libraries(app_common PUBLIC app_frame Covey::covey)

add_library(app_blas STATIC common/blas.c)
target_link_libraries(app_blas PUBLIC app_common PkgConfig::OPENBLAS)

add_library(app_matrix STATIC matrix/files.c matrix/fill.c matrix/matrix.c matrix/sums.c)
target_link_libraries(app_matrix PUBLIC app_common)

add_library(app_graph STATIC graph/audit.c graph/blocks.c graph/columns.c graph/counts.c
  graph/edges.c graph/fields.c graph/flags.c graph/headers.c graph/ids.c graph/kronecker.c
  graph/layout.c graph/load.c graph/piece.c graph/preamble.c graph/ranges.c graph/read.c
  graph/save.c graph/share.c graph/sources.c graph/spread.c graph/tally.c graph/verify_bfs.c
  graph/verify_sssp.c)
target_link_libraries(app_graph PUBLIC app_common)

# Profiles and plans as files, and the way from one to the other. Searches take and follow them.
add_library(app_plan STATIC plan/document.c plan/document_save.c plan/model.c
  plan/plan.c plan/planner.c plan/profile.c plan/request.c plan/setup.c)
target_link_libraries(app_plan PUBLIC app_common)

add_executable(covey-plan plan/main.c)
target_link_libraries(covey-plan PRIVATE app_plan)

add_library(app_search STATIC search/arcs.c search/arcs_sort.c search/build.c search/exchange.c
  search/joins_cpu.c search/kernels.c search/main.c search/order.c search/pack.c search/pages.c
  search/search.c search/settle.c search/trial.c
  plan/follow.c plan/links.c plan/profiler.c plan/stopwatch.c plan/survey.c)
target_link_libraries(app_search PUBLIC app_graph app_plan PRIVATE PkgConfig::HWLOC)
# Finding a row counts bits, for which the x86-64 baseline has no instruction.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(app_search PUBLIC $<$<COMPILE_LANGUAGE:C>:-mpopcnt>)
endif()

if(COVEY_HAS_CUDA)
  set(on_gpus cuda.cu)
else()
  set(on_gpus no_cuda.c)
endif()
target_sources(app_search PRIVATE search/joins_${on_gpus})
foreach(name bfs sssp)
  add_library(app_${name} STATIC ${name}/${name}.c ${name}/steps_cpu.c ${name}/steps_${on_gpus})
  target_link_libraries(app_${name} PUBLIC app_search)
  add_executable(covey-${name} ${name}/main.c)
  target_link_libraries(covey-${name} PRIVATE app_${name})
endforeach()

add_library(app_gemm STATIC gemm/kernel.c gemm/multiply.c gemm/order.c gemm/product.c
  gemm/tile.c gemm/verify.c)
target_link_libraries(app_gemm PUBLIC app_matrix app_blas)

add_executable(covey-gemm gemm/main.c)
target_link_libraries(covey-gemm PRIVATE app_gemm)

add_library(app_cholesky STATIC cholesky/factor.c cholesky/kernels.c cholesky/problem.c
  cholesky/tile.c cholesky/verify.c)
target_link_libraries(app_cholesky PUBLIC app_matrix app_blas PkgConfig::LAPACKE)

add_executable(covey-cholesky cholesky/main.c)
target_link_libraries(covey-cholesky PRIVATE app_cholesky)

add_executable(covey-axpy axpy/main.c axpy/partitions.c)
target_link_libraries(covey-axpy PRIVATE app_matrix)

add_library(app_preempt STATIC preempt/feeder.c preempt/mix.c preempt/mix_${on_gpus} preempt/phase.c
  preempt/summary.c preempt/work.c)
target_link_libraries(app_preempt PUBLIC app_gemm)

add_executable(covey-preempt preempt/main.c)
target_link_libraries(covey-preempt PRIVATE app_preempt)

if(COVEY_HAS_CUDA)
  target_sources(app_gemm PRIVATE gemm/kernel_cuda.c)
  target_link_libraries(app_gemm PUBLIC CUDA::cublas CUDA::cudart)
  target_sources(app_cholesky PRIVATE cholesky/kernels_cuda.c)
  target_link_libraries(app_cholesky PUBLIC CUDA::cusolver CUDA::cublas CUDA::cudart)
  target_sources(covey-axpy PRIVATE axpy/kernel_cuda.cu)
else()
  target_sources(app_gemm PRIVATE gemm/kernel_no_cuda.c)
  target_sources(app_cholesky PRIVATE cholesky/kernels_no_cuda.c)
  target_sources(covey-axpy PRIVATE axpy/kernel_no_cuda.c)
endif()
