package io.tempo.contract.generator;

import io.tempo.Actors;
import io.tempo.ChareProxy;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Op;
import io.tempo.Pending;
import io.tempo.Shared;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.List;

/**
 * The parts from which a {@link PhasedProgram} is made. In each phase they run in this order, with no quiescence between
 * them, and each returns the main chare's next value.
 */
enum PhaseFeature {
    /** It comes first, since only after a quiescence do its answers not depend on the schedule. */
    QUERIES(2) {
        @Override
        long run(Tempo self, PhasedProgram.State state, long value, long phase) {
            double sum = state.peers().reduce(peer -> Math.sqrt(Math.abs((double) peer.value())), 0.0, Op.sum());
            long ordered = state.tree().reduce(Peer::value, 0L, Turn::mix);
            return Turn.mix(
                    Turn.mix(value + state.tree().size(), Double.doubleToLongBits(sum) + ordered),
                    state.peers().gather(Peer::value).hashCode());
        }
    },

    CALLS(2) {
        @Override
        long run(Tempo self, PhasedProgram.State state, long value, long phase) {
            for (long call = 0; call < 2 * Peer.Simple.KEYS; call++) {
                state.peers().at(call % Peer.Simple.KEYS).append(value + call);
                if (call % 10 == 0) {
                    state.peers().all().append(call);
                    self.sleep(MOMENT);
                }
            }
            return value;
        }
    },

    HOPS(1) {
        @Override
        long run(Tempo self, PhasedProgram.State state, long value, long phase) {
            for (long token = 0; token < 6; token++) {
                state.peers().at(token).hop(-1, 0, ((phase / 2) << 32) | token, 8);
            }
            return value;
        }
    },

    /** The elements of a binary tree split or remove themselves. */
    TREE(2) {
        @Override
        long run(Tempo self, PhasedProgram.State state, long value, long phase) throws Exception {
            state.tree().at(1L).append(phase);
            state.tree().all().run(node -> {
                long choice = Math.floorMod(node.key() + phase, 3);
                node.declareWork(MOMENT);
                if (choice > 0 && node.key() < 16) {
                    node.siblings().at(2 * node.key()).append(phase);
                    node.siblings().at(2 * node.key() + 1).append(phase);
                }
                if (choice < 2) {
                    node.remove();
                }
                return phase;
            });
            return value;
        }
    },

    /** Messages stay unread until the next phase, so checkpoints and moves hold them. */
    MESSAGES(2) {
        @Override
        long run(Tempo self, PhasedProgram.State state, long value, long phase) throws Exception {
            ChareProxy main = self.proxy();
            state.peers().all().run(peer -> {
                ChareProxy next = Actors.addressOf(peer.siblings().at((peer.key() + 5) % Peer.Simple.KEYS));
                peer.send(next, NOTE.at(phase), new long[] {peer.key() + phase});
                if (peer.key() == 7) {
                    peer.send(main, NOTE, new long[] {phase});
                }
                return phase == 0 ? 0 : peer.key() * peer.receive(NOTE.at(phase - 1))[0];
            });
            return phase == 0
                    ? value
                    : Turn.mix(
                            value,
                            self.receive(NOTE.from(
                                    Actors.addressOf(state.peers().at(7L))))[0]);
        }
    },

    /** Elements wait for timers, for chares on other nodes and for the elements of an array that lasts one phase. */
    WAITS(2) {
        @Override
        long run(Tempo self, PhasedProgram.State state, long value, long phase) throws Exception {
            Keyed<Long, Peer> helpers = self.keyed(Peer.class, KeyedSpec.named("helpers"), Peer.Simple::new);
            ChareProxy main = self.proxy();
            for (long key = phase % 4; key < Peer.Simple.KEYS; key += 4) {
                state.peers().at(key).run(peer -> {
                    peer.sendAfter(MOMENT, peer.proxy(), ALARM, phase);
                    helpers.at(peer.key())
                            .append(peer.forkAnywhere(child -> phase).await());
                    long answer = helpers.at(peer.key()).value() + peer.receive(ALARM);
                    peer.send(main, ALARM, answer);
                    return answer;
                });
            }
            long answers = self.receive(ALARM) + self.receive(ALARM) + self.receive(ALARM);
            self.stop(helpers);
            return Turn.mix(value, answers);
        }
    },

    /** An element shares a value in each phase. All elements read it in the next, and it is released in the one after. */
    SHARED(2) {
        @Override
        long run(Tempo self, PhasedProgram.State state, long value, long phase) throws Exception {
            ChareProxy main = self.proxy();
            state.peers().at(phase).run(peer -> {
                peer.send(
                        main,
                        TABLE.at(phase),
                        peer.share(new PhasedProgram.State(peer.siblings(), peer.siblings(), phase)));
                return 0L;
            });
            if (phase > 1) {
                self.receive(USED_TABLE).release();
            }
            if (phase > 0) {
                Shared<PhasedProgram.State> table = self.receive(TABLE.at(phase - 1));
                state.peers().all().run(peer -> table.get().value());
                table.get().peers().at(0L).append(table.get().value());
                self.send(main, USED_TABLE, table);
            }
            return value;
        }
    },

    /** Forks wait in the nodes' queues and are stolen. Nobody awaits them, so only the quiescence covers them. */
    STEALING(3) {
        @Override
        long run(Tempo self, PhasedProgram.State state, long value, long phase) {
            for (long task = 0; task < 2 * Peer.Simple.KEYS; task++) {
                Peer target = state.peers().at(task % Peer.Simple.KEYS);
                Pending<Long> unused = self.forkAnywhere(fork -> {
                    fork.declareWork(MOMENT.multipliedBy(4));
                    target.run(peer -> phase + 1);
                    return phase;
                });
            }
            return value;
        }
    },

    COLLECTION(3) {
        @Override
        long run(Tempo self, PhasedProgram.State state, long value, long phase) {
            List<Long> sums = self.compute(5, member -> {
                state.peers().at((long) member.index()).run(peer -> phase);
                member.declareWork(MOMENT);
                return member.allreduce(value + member.index(), Op.<Long>sum());
            });
            return sums.getLast();
        }
    },

    /** Tasks pass Pendings on, and end in a delayed call. Only the quiescence covers them. */
    TASKS(4) {
        @Override
        long run(Tempo self, PhasedProgram.State state, long value, long phase) {
            Peer target = state.peers().at(phase % Peer.Simple.KEYS);
            Pending<Long> first = self.forkRetried(2, fork -> {
                fork.declareWork(MOMENT.multipliedBy(4));
                return Pending.from(target.plusKey(phase)).await();
            });
            Pending<Long> endless = self.forkRetried(2, fork -> fork.receive(ALARM));
            Pending<Long> unused = self.forkAnywhere(fork -> {
                long sum = first.await() + (endless.cancel() ? 1 : 0);
                Actors.after(MOMENT, target).run(peer -> sum);
                return sum;
            });
            return value;
        }
    };

    private static final Duration MOMENT = Duration.ofNanos(50_000);
    private static final Tag<long[]> NOTE = Tag.of("note");
    private static final Tag<Shared<PhasedProgram.State>> TABLE = Tag.of("table");
    private static final Tag<Shared<PhasedProgram.State>> USED_TABLE = Tag.of("used table");
    private static final Tag<Long> ALARM = Tag.of("alarm");

    /** A program gets this feature with a chance of one in this number. */
    final int oneIn;

    PhaseFeature(int oneIn) {
        this.oneIn = oneIn;
    }

    abstract long run(Tempo self, PhasedProgram.State state, long value, long phase) throws Exception;
}
