/* Open MPI's side of the benchmarks, timed as Laps.java does. Usage: peer WORK LENGTH. It prints microseconds. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES = 7, STREAM_MESSAGES = 64 };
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

static void halo(void) {
  MPI_Request sends[2];
  for (int side = 0; side < 2; side++)
    MPI_Isend(values, length, MPI_DOUBLE, 1 - rank, side, MPI_COMM_WORLD, &sends[side]);
  for (int side = 0; side < 2; side++)
    MPI_Recv(results, length, MPI_DOUBLE, 1 - rank, side, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
}

static void stream(void) {
  for (int message = 0; message < STREAM_MESSAGES; message++) {
    if (rank == 0) MPI_Send(values, length, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    else MPI_Recv(results, length, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  if (rank == 0) MPI_Recv(results, 0, MPI_DOUBLE, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  else MPI_Send(values, 0, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD);
}

static void alltoall(void) { MPI_Alltoall(values, length, MPI_DOUBLE, results, length, MPI_DOUBLE, MPI_COMM_WORLD); }

static const struct {
  const char *name;
  void (*run)(void);
} WORKS[] = {{"round-trip", round_trip}, {"allreduce", allreduce}, {"allreduce-in-place", allreduce_in_place},
             {"bcast-in-place", bcast_in_place}, {"halo", halo}, {"stream", stream}, {"alltoall", alltoall}};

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
  if (!strcmp(name, "start")) return MPI_Finalize();
  void (*work)(void) = NULL;
  for (size_t i = 0; i < sizeof WORKS / sizeof *WORKS; i++)
    if (!strcmp(name, WORKS[i].name)) work = WORKS[i].run;
  if (!work) {
    fprintf(stderr, "Usage: peer WORK LENGTH. There is no work called '%s'.\n", name);
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  int ranks;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  length = atoi(argv[2]);
  size_t room = (size_t)length * (work == alltoall ? ranks : 1);
  values = malloc(room * sizeof(double));
  results = malloc(room * sizeof(double));
  /* Untouched pages would all be the kernel's one page of zeros, which never leaves the cache. */
  for (size_t i = 0; i < room; i++) ((volatile double *)values)[i] = ((volatile double *)results)[i] = 0;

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
