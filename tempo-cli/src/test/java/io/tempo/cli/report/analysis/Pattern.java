package io.tempo.cli.report.analysis;

import io.tempo.ArraySpec;
import io.tempo.CollectionProxy;
import io.tempo.Element;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Member;
import io.tempo.Message;
import io.tempo.Op;
import io.tempo.Pending;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.util.List;
import java.util.stream.IntStream;

/** The common shapes of parallel programs. Each has a few variants, and calls its collection "part". */
enum Pattern {
    /** A ring or a line, with or without an allreduce in each step, as a plain or a stepped array. */
    HALO {
        @Override
        void run(Tempo tempo, Work work, int variant) {
            boolean isRing = variant % 2 == 0;
            if (variant % 3 == 0) {
                tempo.compute(specOf(work), Steps.of(ROUNDS, self -> 0, (self, none, step) -> {
                    exchange(self, work, (int) step, isRing);
                    return none;
                }));
                return;
            }
            tempo.join(tempo.array(specOf(work), self -> {
                for (int step = 0; step < ROUNDS; step++) {
                    exchange(self, work, step, isRing);
                    if (variant % 3 == 1) {
                        self.allreduce(1.0, Op.sum());
                    }
                }
            }));
        }
    },

    PIPELINE {
        @Override
        void run(Tempo tempo, Work work, int variant) {
            tempo.join(tempo.array(specOf(work), self -> {
                for (int item = 0; item < 2 * ROUNDS; item++) {
                    if (self.index() > 0) {
                        self.receive(self.index() - 1, DOWN);
                    }
                    self.declareWork(work.of(self.index(), item));
                    if (self.index() + 1 < self.size()) {
                        self.send(self.index() + 1, DOWN, new double[VALUES]);
                    }
                }
            }));
        }
    },

    /** Values go up a tree with two or three children for each member, and the result comes down. */
    TREE {
        @Override
        void run(Tempo tempo, Work work, int variant) {
            int fanOut = 2 + variant % 2;
            tempo.join(tempo.array(specOf(work), self -> {
                int[] children = IntStream.rangeClosed(1, fanOut)
                        .map(child -> fanOut * self.index() + child)
                        .filter(child -> child < self.size())
                        .toArray();
                for (int round = 0; round < ROUNDS; round++) {
                    self.declareWork(work.of(self.index(), round));
                    IntStream.of(children).forEach(child -> self.receive(child, UP));
                    if (self.index() > 0) {
                        self.send((self.index() - 1) / fanOut, UP, new double[VALUES]);
                        self.receive((self.index() - 1) / fanOut, DOWN);
                    }
                    IntStream.of(children).forEach(child -> self.send(child, DOWN, new double[VALUES]));
                }
            }));
        }
    },

    /** The main chare gives the next task to whichever worker has finished. An empty task ends a worker. */
    FARM {
        @Override
        void run(Tempo tempo, Work work, int variant) {
            CollectionProxy workers = tempo.array(specOf(work), self -> {
                Message<double[]> task = self.receiveMessage(DOWN);
                for (int done = 0; task.value().length > 0; done++) {
                    self.declareWork(work.of(self.index(), done));
                    self.send(task.source(), UP, new double[VALUES]);
                    task = self.receiveMessage(DOWN);
                }
            });
            tempo.sendAll(workers, DOWN, new double[VALUES]);
            for (int left = ROUNDS * work.members(); left > 0; left--) {
                tempo.send(tempo.receiveMessage(UP).source(), DOWN, new double[left > work.members() ? VALUES : 0]);
            }
            tempo.join(workers);
        }
    },

    /** The main chare awaits a call to each element, or calls all and awaits quiescence, or leaves them to themselves. */
    KEYED {
        @Override
        void run(Tempo tempo, Work work, int variant) {
            long spacing = Long.MAX_VALUE / work.members();
            Keyed<Integer, Cell> cells = tempo.keyed(
                    Cell.class,
                    KeyedSpec.<Integer>named(NAME).locatedBy(key -> key * spacing + spacing / 2),
                    self -> new SimpleCell(self, work, variant % 3 == 2));
            List<Cell> all =
                    IntStream.range(0, work.members()).mapToObj(cells::at).toList();
            for (int round = 0; round < (variant % 3 == 2 ? 1 : ROUNDS); round++) {
                if (variant % 3 == 0) {
                    all.stream()
                            .map(cell -> cell.solve(new double[VALUES]))
                            .toList()
                            .forEach(Pending::await);
                } else {
                    (round == 0 ? all : List.of(cells.all())).forEach(Cell::step);
                    tempo.awaitQuiescence();
                }
            }
        }
    };

    static final String NAME = "part";

    private static final int ROUNDS = 10;
    private static final int VALUES = 2000;
    private static final Tag<double[]> UP = Tag.of("up");
    private static final Tag<double[]> DOWN = Tag.of("down");

    abstract void run(Tempo tempo, Work work, int variant);

    private static ArraySpec specOf(Work work) {
        return ArraySpec.of(work.members()).named(NAME);
    }

    private static void exchange(Member self, Work work, int step, boolean isRing) {
        int next = (self.index() + 1) % self.size();
        int previous = (self.index() + self.size() - 1) % self.size();
        boolean hasNext = isRing || next > 0;
        boolean hasPrevious = isRing || self.index() > 0;
        self.declareWork(work.of(self.index(), step));
        if (hasNext) {
            self.send(next, UP, new double[VALUES]);
        }
        if (hasPrevious) {
            self.send(previous, DOWN, new double[VALUES]);
            self.receive(previous, UP);
        }
        if (hasNext) {
            self.receive(next, DOWN);
        }
    }

    /** An element of {@link #KEYED}. */
    public interface Cell {
        Pending<double[]> solve(double[] input);

        void step();

        void halo(int round, double[] values);
    }

    private static final class SimpleCell implements Cell {
        private final Element<Integer, Cell> self;
        private final Work work;
        private final boolean drivesItself;
        private final int[] halos = new int[ROUNDS];
        private int rounds;

        SimpleCell(Element<Integer, Cell> self, Work work, boolean drivesItself) {
            this.self = self;
            this.work = work;
            this.drivesItself = drivesItself;
        }

        @Override
        public Pending<double[]> solve(double[] input) {
            self.declareWork(work.of(self.key(), rounds++));
            return Pending.of(input);
        }

        @Override
        public void step() {
            do {
                self.declareWork(work.of(self.key(), rounds));
                for (int side : new int[] {1, work.members() - 1}) {
                    self.siblings().at((self.key() + side) % work.members()).halo(rounds, new double[VALUES]);
                }
                rounds++;
            } while (mayGoOn());
        }

        @Override
        public void halo(int round, double[] values) {
            halos[round]++;
            if (mayGoOn()) {
                step();
            }
        }

        private boolean mayGoOn() {
            return drivesItself && rounds > 0 && rounds < ROUNDS && halos[rounds - 1] == 2;
        }
    }
}
