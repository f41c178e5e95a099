/* OpenBLAS's threads. */
#ifndef APPS_COMMON_BLAS_H
#define APPS_COMMON_BLAS_H

/* Makes every BLAS call run on its calling thread, as tasks need, and ends the thread pool. */
void blas_make_serial(void);

/* The processor family whose kernels OpenBLAS chose. */
const char *blas_core(void);

#endif
