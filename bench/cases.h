/* The cases of covey-bench. Each is collective, and parses its own flags. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "common/app.h"

outcome cholesky_case(struct app *app, int argc, char **argv);
outcome gemm_case(struct app *app, int argc, char **argv);
outcome idle_case(struct app *app, int argc, char **argv);
outcome imbalance_case(struct app *app, int argc, char **argv);
outcome latency_case(struct app *app, int argc, char **argv);
outcome metg_case(struct app *app, int argc, char **argv);
outcome overhead_case(struct app *app, int argc, char **argv);
outcome tracing_case(struct app *app, int argc, char **argv);

#endif
