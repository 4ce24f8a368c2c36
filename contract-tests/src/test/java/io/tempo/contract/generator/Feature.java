package io.tempo.contract.generator;

import io.tempo.Actors;
import io.tempo.ArrayProxy;
import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.Computation;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Pending;
import io.tempo.Tag;
import java.time.Duration;
import java.util.SplittableRandom;

/**
 * The parts from which a {@link Program} is made. A new feature of Tempo gets a constant here. Their order is the order
 * of the actions in a step, and is the same in every array, so that no two arrays can wait for each other.
 */
enum Feature {
    /** The main chare starts tokens that hop from member to member, and ends the round once the job is quiet. */
    QUIESCENCE(5) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            program.inEachRound(array, (run, round) -> {
                run.tempo.sendAll(run.arrays.get(array), HOP.at(round), 4L);
                run.tempo.awaitQuiescence();
                run.tempo.sendAll(run.arrays.get(array), HOP.at(round), 0L);
            });
            return each(program, array, (turn, value) -> {
                long hops = 0;
                for (long left; turn.beginsRound() && (left = turn.self().receive(HOP.at(turn.round()))) > 0; hops++) {
                    turn.self().declareWork(MOMENT);
                    if (left > 1) {
                        turn.self().send(next(turn.self()), HOP.at(turn.round()), left - 1);
                    }
                }
                return Turn.mix(value, hops);
            });
        }
    },

    /** The main chare sends an input for each round, under one tag, and may run ahead. */
    INPUT(3) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            Duration pause = MOMENT.multipliedBy(random.nextInt(20));
            program.inEachRound(array, (run, round) -> {
                run.tempo.sendAll(run.arrays.get(array), NUMBER, round / 2L);
                run.tempo.sleep(pause);
            });
            return each(
                    program,
                    array,
                    (turn, value) ->
                            turn.beginsRound() ? Turn.mix(value, turn.self().receive(NUMBER)) : value);
        }
    },

    WORK(1) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            Duration work = MOMENT.multipliedBy(random.nextInt(1, 8));
            return each(program, array, (turn, value) -> {
                turn.self().declareWork(work.multipliedBy(turn.self().index() == 0 ? 3 : 1));
                return Turn.mix(value, turn.step());
            });
        }
    },

    /** Each member reads what its neighbour sent in the step before, so every checkpoint holds unread messages. */
    HALO(2) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            program.shapes
                    .get(array)
                    .finish()
                    .add((turn, value) -> Turn.mix(value, turn.self().receive(EDGE)));
            return each(program, array, (turn, value) -> {
                turn.self().send(next(turn.self()), EDGE, value);
                return turn.step() == 0 ? value : Turn.mix(value, turn.self().receive(EDGE));
            });
        }
    },

    COLLECTIVES(3) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            return each(program, array, (turn, value) -> {
                Pending<Long> all = turn.self().allreduceAsync(value, Op.sum());
                return Turn.mix(turn.self().split(turn.self().index() % 2, 0).allreduce(value, Op.xor()), all.await());
            });
        }
    },

    /**
     * Long arrays in bulk. A slice, an array of arrays and a buffer stay unread until the next step, so checkpoints and
     * moves hold them.
     */
    BULK(4) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            program.shapes.get(array).finish().add((turn, value) -> BulkActions.receive(turn.self(), value));
            return each(program, array, (turn, value) -> {
                long mixed = turn.step() == 0 ? value : BulkActions.receive(turn.self(), value);
                BulkActions.send(turn.self(), next(turn.self()), mixed);
                return BulkActions.collectives(turn.self(), mixed);
            });
        }
    },

    MOVE(3) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            int period = random.nextInt(1, 5);
            return each(program, array, (turn, value) -> {
                if (turn.step() % period == 0) {
                    turn.self().moveTo(Math.floorMod(value, turn.self().nodes()));
                }
                return value;
            });
        }
    },

    /** Each member starts an array of its own, sends to all of it, and has it report to the main chare. */
    CHILDREN(4) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            return each(program, array, (turn, value) -> {
                ChareProxy main = turn.outside().main();
                ChareProxy parent = turn.self().proxy();
                Result.Report report = turn.report("child", value);
                ArrayProxy children = turn.self().array(3, child -> {
                    child.send(main, Outside.REPORT, report);
                    child.reduceTo(parent, FROM_CHILD, child.receive(NUMBER), Op.sum());
                });
                turn.self().sendAll(children, NUMBER, value);
                turn.self().join(children);
                return Turn.mix(value, turn.self().receive(FROM_CHILD));
            });
        }
    },

    /** Each member forks a tree that idle nodes steal. Its leaves ask a server, and report to the main chare. */
    STEALING(4) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            int levels = random.nextInt(1, 3);
            return each(
                    program,
                    array,
                    (turn, value) -> forkTree(turn.self(), levels, turn.outside(), turn.report("fork", value)));
        }
    },

    /** The first member makes a keyed array that lasts for one step. */
    KEYED(5) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            return each(program, array, (turn, value) -> {
                if (turn.self().index() > 0) {
                    return value;
                }
                Keyed<Long, Peer> peers = turn.self().keyed(Peer.class, KeyedSpec.named("peers"), Peer.Simple::new);
                for (long call = 0; call < 8; call++) {
                    peers.at(call % 5).append(value + call);
                }
                long mixed = peers.reduce(Peer::value, 0L, Turn::mix);
                turn.self().stop(peers);
                return mixed;
            });
        }
    },

    /** A member, or a chare that it forks, asks a server. No answer may be there before its question. */
    SERVER(3) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            boolean forks = random.nextBoolean();
            return each(program, array, (turn, value) -> {
                ChareProxy server = turn.outside().server();
                Computation<Chare, Long> ask = self -> {
                    boolean isEarly = self.probe(Outside.ANSWER);
                    self.send(server, Outside.QUESTION, value);
                    return Turn.mix(self.receive(Outside.ANSWER), isEarly ? 1 : 0);
                };
                return forks ? turn.self().fork(ask).await() : ask.run(turn.self());
            });
        }
    },

    /**
     * A member's question reaches the server by way of a chare on another node, and no answer may be there before it.
     */
    RELAY(4) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            return each(program, array, (turn, value) -> {
                boolean isEarly = turn.self().probe(Outside.ANSWER);
                turn.self().send(turn.outside().relay(), Outside.QUESTION, value);
                return Turn.mix(turn.self().receive(Outside.ANSWER), isEarly ? 1 : 0);
            });
        }
    },

    /** The members take names in one step, and look for them in every step. */
    NAMES(5) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            long namingStep = random.nextInt(4);
            return each(program, array, (turn, value) -> {
                if (turn.step() == namingStep) {
                    turn.self()
                            .register(
                                    array + "." + turn.self().index(),
                                    turn.self().proxy());
                }
                turn.self().barrier();
                return Turn.mix(
                        value,
                        turn.self()
                                        .find(array + "." + next(turn.self()), Duration.ZERO)
                                        .isPresent()
                                ? 1
                                : 0);
            });
        }
    },

    REPORTS(2) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            return each(program, array, (turn, value) -> {
                turn.self().send(turn.outside().main(), Outside.REPORT, turn.report("send", value));
                turn.self().sendAll(turn.outside().listeners(), Outside.REPORT, turn.report("sendAll", value));
                return value;
            });
        }
    },

    TIMERS(4) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            return each(program, array, (turn, value) -> {
                Member self = turn.self();
                self.sendAfter(MOMENT, turn.outside().main(), Outside.REPORT, turn.report("timer", value));
                self.sendAfter(MOMENT.multipliedBy(2), self.proxy(), ALARM, value);
                return Turn.mix(value, self.receive(ALARM));
            });
        }
    },

    /** Calls of actors that keep a state, so that a call which ran twice would show. */
    ACTORS(3) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            boolean usesCounts = !program.isResumable;
            return each(program, array, (turn, value) -> {
                Actors<Outside.Ledger> ledgers = turn.outside().ledgers();
                Result.Report gathered = turn.report("gather", value);
                ledgers.all().add(turn.report("void", value));
                long counts = ledgers.at((int) (turn.step() % 2)).count(turn.report("call", value))
                        + ledgers.reduce(ledger -> ledger.count(gathered), Op.<Long>sum());
                return usesCounts ? Turn.mix(value, counts) : value;
            });
        }
    },

    /** At the end of each round, an array and the one made before it each send to the other, and wait for the other. */
    EXCHANGE(2) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            if (array == 0) {
                return false;
            }
            int rounds = Math.min(
                    program.shapes.get(array).rounds(),
                    program.shapes.get(array - 1).rounds());
            each(program, array - 1, exchange(array, rounds));
            return each(program, array, exchange(array - 1, rounds));
        }

        private static Program.Action exchange(int other, int rounds) {
            return (turn, value) -> {
                if (!turn.endsRound() || turn.round() >= rounds) {
                    return value;
                }
                sendTo(turn, other, FLUX, value);
                return receiveFrom(turn, other, FLUX, value);
            };
        }
    },

    /** The first array sends to a later one in each round, and never waits for it. */
    STREAM(3) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            if (array == 0) {
                return false;
            }
            int rounds = Math.min(
                    program.shapes.get(array).rounds(),
                    program.shapes.getFirst().rounds());
            each(
                    program,
                    0,
                    (turn, value) ->
                            turn.endsRound() && turn.round() < rounds ? sendTo(turn, array, ITEM, value) : value);
            return each(
                    program,
                    array,
                    (turn, value) ->
                            turn.endsRound() && turn.round() < rounds ? receiveFrom(turn, 0, ITEM, value) : value);
        }
    },

    /** An array's finish function and a step of an array that outlasts it exchange a question and an answer. */
    FAREWELL(2) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            int other = (array + 1) % program.shapes.size();
            int round = program.shapes.get(array).rounds();
            if (program.shapes.get(other).rounds() <= round) {
                return false;
            }
            program.shapes
                    .get(array)
                    .finish()
                    .add((turn, value) -> receiveFrom(turn, other, LAST, sendTo(turn, other, LAST, value)));
            return each(
                    program,
                    other,
                    (turn, value) -> turn.endsRound() && turn.round() == round
                            ? sendTo(turn, array, LAST, receiveFrom(turn, array, LAST, value))
                            : value);
        }
    },

    /** Each member sends to a few others that its value picks, in the whole array or in a split. */
    SPARSE_EXCHANGE(4) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            boolean splits = random.nextBoolean();
            return each(
                    program,
                    array,
                    (turn, value) -> IrregularActions.exchange(
                            splits ? turn.self().split(turn.self().index() % 2, 0) : turn.self(), value));
        }
    },

    /** Messages multiply in a drain. Its first ones are sent in the step before, so checkpoints and moves hold them. */
    DRAIN(4) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            boolean splits = random.nextBoolean();
            program.shapes.get(array).finish().add((turn, value) -> IrregularActions.drain(turn.self(), value));
            return each(program, array, (turn, value) -> {
                long mixed = IrregularActions.drain(turn.self(), value);
                IrregularActions.seed(turn.self(), mixed);
                Member team = turn.self().split(splits ? turn.self().index() % 2 : 0, 0);
                IrregularActions.seed(team, mixed);
                return IrregularActions.drain(team, mixed);
            });
        }
    },

    /** Each member keeps a priority queue in its mailbox, from step to step. */
    LOWEST_KEY(4) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            program.shapes.get(array).finish().add((turn, value) -> IrregularActions.emptyQueue(turn.self(), value));
            return each(program, array, (turn, value) -> IrregularActions.useQueue(turn.self(), value));
        }
    },

    /**
     * Each member shares a value whose handle its neighbour reads and releases in the next step. The main chare shares an input
     * for each round, which the members release.
     */
    SHARE(3) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            program.inEachRound(
                    array,
                    (run, round) -> run.tempo.sendAll(
                            run.arrays.get(array), IrregularActions.INPUT, run.tempo.share(new long[] {round})));
            program.shapes.get(array).finish().add((turn, value) -> IrregularActions.readShared(turn.self(), value));
            return each(program, array, (turn, value) -> {
                long mixed = turn.step() == 0 ? value : IrregularActions.readShared(turn.self(), value);
                IrregularActions.share(turn.self(), next(turn.self()), mixed);
                return turn.beginsRound() ? IrregularActions.readInput(turn.self(), mixed) : mixed;
            });
        }
    },

    /** In each round the first member passes a Pending to a fork, cancels another fork, and is woken by a delayed call. */
    TASKS(5) {
        @Override
        boolean addTo(Program program, int array, SplittableRandom random) {
            return each(
                    program,
                    array,
                    (turn, value) -> turn.beginsRound() && turn.self().index() == 0
                            ? runTasks(turn.self(), turn.outside(), turn.report("task", value))
                            : value);
        }
    };

    private static final Duration MOMENT = Duration.ofNanos(100_000);
    private static final Tag<Long> NUMBER = Tag.of("number");
    private static final Tag<Long> HOP = Tag.of("hop");
    private static final Tag<Long> EDGE = Tag.of("edge");
    private static final Tag<Long> FROM_CHILD = Tag.of("from a child");
    private static final Tag<Long> ALARM = Tag.of("alarm");
    private static final Tag<Long> FLUX = Tag.of("flux");
    private static final Tag<Long> ITEM = Tag.of("item");
    private static final Tag<Long> LAST = Tag.of("last");

    /** Each array gets this feature with a chance of one in this number. */
    final int oneIn;

    Feature(int oneIn) {
        this.oneIn = oneIn;
    }

    /** Adds the feature to one array of the program. Returns false if the feature does not fit that array. */
    abstract boolean addTo(Program program, int array, SplittableRandom random);

    private static boolean each(Program program, int array, Program.Action action) {
        return program.shapes.get(array).step().add(action);
    }

    private static long forkTree(Chare self, int levels, Outside outside, Result.Report report) {
        if (levels == 0) {
            self.declareWork(MOMENT);
            self.send(outside.main(), Outside.REPORT, report);
            self.send(outside.server(), Outside.QUESTION, report.value());
            return self.receive(Outside.ANSWER);
        }
        Computation<Chare, Long> subtree = child -> forkTree(child, levels - 1, outside, report);
        Pending<Long> first = self.forkAnywhere(subtree);
        Pending<Long> second = self.forkAnywhere(subtree);
        return Turn.mix(first.await(), second.await());
    }

    private static long runTasks(Chare self, Outside outside, Result.Report report) {
        Pending<Long> first = self.forkRetried(2, fork -> forkTree(fork, 0, outside, report));
        Pending<Long> second = self.forkAnywhere(fork -> Turn.mix(first.await(), 1));
        Pending<Long> endless = self.forkAnywhere(fork -> fork.receive(ALARM));
        ChareProxy member = self.proxy();
        Runnable alarm = self.actor(Runnable.class, actor -> () -> actor.send(member, ALARM, report.value()));
        Actors.after(MOMENT, alarm).run();
        long mixed =
                Turn.mix(self.receive(ALARM), Pending.from(second.toFuture()).await());
        self.stop(Actors.addressOf(alarm));
        self.join(Actors.addressOf(alarm));
        return Turn.mix(mixed, endless.cancel() ? 1 : 0);
    }

    private static int next(Member self) {
        return (self.index() + 1) % self.size();
    }

    private static long sendTo(Turn turn, int array, Tag<Long> tag, long value) {
        turn.self().sendAll(turn.arrays().get(array), tag, value);
        return value;
    }

    /** The tag has no key, so a message that was lost or came twice changes the value. */
    private static long receiveFrom(Turn turn, int array, Tag<Long> tag, long value) {
        long mixed = value;
        for (ChareProxy sender : turn.arrays().get(array)) {
            mixed = Turn.mix(mixed, turn.self().receive(tag.from(sender)));
        }
        return mixed;
    }
}
