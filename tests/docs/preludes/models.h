/* What the fragments of docs/models.md assume. */
covey_function expand, by_thread, by_warp;
uint64_t segment_of(const covey_call *call);
