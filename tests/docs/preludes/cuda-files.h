/* What the fragments of docs/cuda-files.md assume. */
covey_function axpy_cpu;
