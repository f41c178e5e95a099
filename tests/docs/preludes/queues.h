/* What the fragments of docs/queues.md assume. */
#ifdef __CUDACC__
extern covey_queue *queue;
extern cudaStream_t stream;
extern unsigned blocks;
extern float *field;
__global__ void step(float *field);
#else
extern covey_kernel *step, *infer;
extern covey_handle *field, *frame;
#endif
