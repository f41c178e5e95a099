/* What the tutorial's fragments take from examples/flame_after.c. */
enum { STEPS = 10 };

extern double *heat;
extern int count;
extern int rank;
extern int ranks;

void spread(double *heat, int count);
void burn(double *heat, int count);
void exchange_halo(double *heat, int count, int rank, int ranks, MPI_Comm comm);
void check(covey_status status);
