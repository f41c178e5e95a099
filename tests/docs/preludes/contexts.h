/* What the fragments of docs/contexts.md assume. */
extern covey_handle *x;
