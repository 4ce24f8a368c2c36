/*
 * The MPI side of the benchmarks, timed as Laps.java does. Usage: peer WORK LENGTH. It prints microseconds.
 * Under AMPI the ranks are threads of one process, so nothing that changes may be global or static.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES = 7, STREAM_MESSAGES = 64 };
static const double BATCH_SECONDS = 0.05, WARM_UP_SECONDS = 0.5;

typedef struct {
  int rank, length;
  double *values, *results;
} Rank;

static void round_trip(const Rank *self) {
  if (self->rank == 0) MPI_Send(self->values, self->length, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
  MPI_Recv(self->results, self->length, MPI_DOUBLE, 1 - self->rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (self->rank == 1) MPI_Send(self->results, self->length, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
}

static void allreduce_in_place(const Rank *self) {
  MPI_Allreduce(MPI_IN_PLACE, self->values, self->length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void bcast_in_place(const Rank *self) { MPI_Bcast(self->values, self->length, MPI_DOUBLE, 0, MPI_COMM_WORLD); }

static void halo(const Rank *self) {
  MPI_Request sends[2];
  for (int side = 0; side < 2; side++)
    MPI_Isend(self->values, self->length, MPI_DOUBLE, 1 - self->rank, side, MPI_COMM_WORLD, &sends[side]);
  for (int side = 0; side < 2; side++)
    MPI_Recv(self->results, self->length, MPI_DOUBLE, 1 - self->rank, side, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
}

static void stream(const Rank *self) {
  for (int message = 0; message < STREAM_MESSAGES; message++) {
    if (self->rank == 0) MPI_Send(self->values, self->length, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    else MPI_Recv(self->results, self->length, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  if (self->rank == 0) MPI_Recv(self->results, 0, MPI_DOUBLE, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  else MPI_Send(self->values, 0, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD);
}

static void alltoall(const Rank *self) {
  MPI_Alltoall(self->values, self->length, MPI_DOUBLE, self->results, self->length, MPI_DOUBLE, MPI_COMM_WORLD);
}

static void allgather(const Rank *self) {
  MPI_Allgather(self->values, self->length, MPI_DOUBLE, self->results, self->length, MPI_DOUBLE, MPI_COMM_WORLD);
}

static void allgather_in_place(const Rank *self) {
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DOUBLE, self->results, self->length, MPI_DOUBLE, MPI_COMM_WORLD);
}

typedef struct {
  const char *name;
  void (*run)(const Rank *);
  int has_piece_for_each_rank;
} Work;

static const Work WORKS[] = {{"round-trip", round_trip, 0},
                             {"allreduce-in-place", allreduce_in_place, 0},
                             {"bcast-in-place", bcast_in_place, 0},
                             {"halo", halo, 0},
                             {"stream", stream, 0},
                             {"alltoall", alltoall, 1},
                             {"allgather", allgather, 1},
                             {"allgather-in-place", allgather_in_place, 1}};

static double time_batch(const Work *work, const Rank *self, long repeats) {
  double start = MPI_Wtime();
  for (long i = 0; i < repeats; i++) work->run(self);
  MPI_Barrier(MPI_COMM_WORLD);
  double seconds = MPI_Wtime() - start;
  MPI_Bcast(&seconds, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  return seconds;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Untouched pages would all be the kernel's one page of zeros, which never leaves the cache. */
static double *touched_zeros(size_t length) {
  volatile double *array = malloc(length * sizeof(double));
  for (size_t i = 0; i < length; i++) array[i] = 0;
  return (double *)array;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  const char *name = argc == 3 ? argv[1] : "";
  if (!strcmp(name, "start")) return MPI_Finalize();
  const Work *work = NULL;
  for (size_t i = 0; i < sizeof WORKS / sizeof *WORKS; i++)
    if (!strcmp(name, WORKS[i].name)) work = &WORKS[i];
  if (!work) {
    fprintf(stderr, "Usage: peer WORK LENGTH. There is no work called '%s'.\n", name);
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  Rank self = {.length = atoi(argv[2])};
  int ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &self.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  size_t room = (size_t)self.length * (work->has_piece_for_each_rank ? ranks : 1);
  self.values = touched_zeros(room);
  self.results = touched_zeros(room);

  long repeats = 1;
  for (double spent = 0; spent < WARM_UP_SECONDS;) {
    double seconds = time_batch(work, &self, repeats);
    spent += seconds;
    if (seconds < BATCH_SECONDS) repeats *= 2;
  }
  double micros[BATCHES];
  for (int lap = 0; lap < BATCHES; lap++) micros[lap] = time_batch(work, &self, repeats) * 1e6 / repeats;
  qsort(micros, BATCHES, sizeof(double), ascending);
  if (self.rank == 0) printf("%f\n", micros[BATCHES / 2]);
  MPI_Finalize();
  return 0;
}
