/* What the fragments of README.md assume. */
extern covey_array *x;
covey_function count_on;
