/* What the fragments of docs/data.md assume. */
extern covey_array *a, *x, *y;
extern covey_handle *sum, *block;
extern covey_kernel *add, *dot, *fill, *smooth, *write_file, *upload;
covey_callback report;
