/* Open MPI's side of the benchmarks, timed as Laps.java does. Usage: peer WORK LENGTH. It prints microseconds. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES = 7 };
static const double BATCH_SECONDS = 0.05, WARM_UP_SECONDS = 0.5;

static int rank, length;
static double *values, *results;

static void round_trip(void) {
  if (rank == 0) MPI_Send(values, length, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
  MPI_Recv(results, length, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(results, length, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
}

static void allreduce(void) { MPI_Allreduce(values, results, length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); }

static void allreduce_in_place(void) {
  MPI_Allreduce(MPI_IN_PLACE, values, length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void bcast_in_place(void) { MPI_Bcast(values, length, MPI_DOUBLE, 0, MPI_COMM_WORLD); }

static double time_batch(void (*work)(void), long repeats) {
  double start = MPI_Wtime();
  for (long i = 0; i < repeats; i++) work();
  MPI_Barrier(MPI_COMM_WORLD);
  double seconds = MPI_Wtime() - start;
  MPI_Bcast(&seconds, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  return seconds;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char *name = argc == 3 ? argv[1] : "";
  void (*work)(void) = !strcmp(name, "round-trip")           ? round_trip
                       : !strcmp(name, "allreduce")          ? allreduce
                       : !strcmp(name, "allreduce-in-place") ? allreduce_in_place
                       : !strcmp(name, "bcast-in-place")     ? bcast_in_place
                                                             : NULL;
  if (!work) {
    fprintf(stderr, "Usage: peer round-trip|allreduce|allreduce-in-place|bcast-in-place LENGTH\n");
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  length = atoi(argv[2]);
  values = malloc(length * sizeof(double));
  results = malloc(length * sizeof(double));
  /* Untouched pages would all be the kernel's one page of zeros, which never leaves the cache. */
  for (int i = 0; i < length; i++) ((volatile double *)values)[i] = ((volatile double *)results)[i] = 0;

  long repeats = 1;
  for (double spent = 0; spent < WARM_UP_SECONDS;) {
    double seconds = time_batch(work, repeats);
    spent += seconds;
    if (seconds < BATCH_SECONDS) repeats *= 2;
  }
  double micros[BATCHES];
  for (int lap = 0; lap < BATCHES; lap++) micros[lap] = time_batch(work, repeats) * 1e6 / repeats;
  qsort(micros, BATCHES, sizeof(double), ascending);
  if (rank == 0) printf("%f\n", micros[BATCHES / 2]);
  MPI_Finalize();
  return 0;
}
