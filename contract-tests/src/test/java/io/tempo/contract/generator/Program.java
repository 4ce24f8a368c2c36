package io.tempo.contract.generator;

import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.ChareProxy;
import io.tempo.Match;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;

/**
 * A program that a seed describes: some stepped arrays that take their steps in rounds, the chares around them, and a
 * main chare that drives them. Its result depends on nothing but the seed. Each {@link Feature} adds its part.
 */
final class Program implements Generated {
    static final Tag<List<ArrayProxy>> ARRAYS = Tag.of("arrays");
    static final Tag<Long> RESULT = Tag.of("result");

    final int rounds;
    final List<Shape> shapes = new ArrayList<>();

    /** Whether the result may depend only on what checkpoints hold, so that a new job can resume the program. */
    final boolean isResumable;

    private final List<BiConsumer<Run, Integer>> eachRound = new ArrayList<>();
    private final List<String> features = new ArrayList<>();

    /** Something that each member does in each step, or in its finish function. It returns the member's next value. */
    interface Action extends Serializable {
        long run(Turn turn, long value) throws Exception;
    }

    /** One stepped array. It may end before the last round. */
    record Shape(int size, int stepsPerRound, int rounds, List<Action> step, List<Action> finish) {
        long steps() {
            return (long) rounds * stepsPerRound;
        }
    }

    private record State(long value, List<ArrayProxy> arrays) {}

    Program(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        rounds = random.nextInt(4, 9);
        isResumable = random.nextBoolean();
        for (int left = random.nextInt(1, 4); left > 0; left--) {
            int ownRounds = random.nextInt(3) == 0 ? random.nextInt(2, rounds) : rounds;
            shapes.add(new Shape(
                    random.nextInt(1, 5), random.nextInt(1, 4), ownRounds, new ArrayList<>(), new ArrayList<>()));
        }
        for (Feature feature : Feature.values()) {
            for (int array = 0; array < shapes.size(); array++) {
                if (random.nextInt(feature.oneIn) == 0 && feature.addTo(this, array, random)) {
                    features.add(feature + " in " + array);
                }
            }
        }
    }

    /**
     * Has the main chare run an action in each round of an array, except those before the step that it resumed from.
     */
    void inEachRound(int array, BiConsumer<Run, Integer> action) {
        Shape shape = shapes.get(array);
        eachRound.add((run, round) -> {
            if (round < shape.rounds && (long) round * shape.stepsPerRound >= run.firstSteps.get(array)) {
                action.accept(run, round);
            }
        });
    }

    /** One job's run of the program, as the main chare sees it. */
    static final class Run {
        final Tempo tempo;
        final List<ArrayProxy> arrays = new ArrayList<>();
        final List<Long> firstSteps = new ArrayList<>();

        Run(Tempo tempo) {
            this.tempo = tempo;
        }
    }

    @Override
    public boolean isResumable() {
        return isResumable;
    }

    @Override
    public Result run(Tempo tempo) {
        Run run = new Run(tempo);
        Outside outside = Outside.start(tempo);
        for (int array = 0; array < shapes.size(); array++) {
            run.arrays.add(tempo.array(
                    ArraySpec.of(shapes.get(array).size).named("array " + array),
                    stepsOf(array, shapes.get(array), outside)));
            run.firstSteps.add(tempo.firstStep(run.arrays.getLast()));
        }
        for (int array = 0; array < shapes.size(); array++) {
            if (run.firstSteps.get(array) == 0) {
                tempo.sendAll(run.arrays.get(array), ARRAYS, run.arrays);
            }
        }
        for (int round = 0; round < rounds; round++) {
            for (BiConsumer<Run, Integer> action : eachRound) {
                action.accept(run, round);
            }
        }
        List<Long> values = new ArrayList<>();

        for (ArrayProxy array : run.arrays) {
            for (ChareProxy member : array) {
                values.add(tempo.receive(RESULT.from(member)));
            }
        }
        long finishedAtNanos = tempo.now().toNanos();
        run.arrays.forEach(tempo::join);
        return new Result(values, outside.finish(tempo), run.firstSteps, 0, finishedAtNanos);
    }

    private static Steps<State, State> stepsOf(int array, Shape shape, Outside outside) {
        return Steps.<State>of(
                        shape.steps(),
                        self -> new State(self.index(), self.receive(ARRAYS)),
                        (self, state, step) -> perform(
                                shape.step,
                                new Turn(self, array, step, shape.stepsPerRound, state.arrays, outside),
                                state))
                .finish((self, state) -> {
                    State last = perform(
                            shape.finish,
                            new Turn(self, array, shape.steps(), shape.stepsPerRound, state.arrays, outside),
                            state);
                    // A message that came twice is still unread.
                    self.barrier();
                    self.send(outside.main(), RESULT, self.probe(Match.any()) ? -1 : last.value);
                    return last;
                });
    }

    private static State perform(List<Action> actions, Turn turn, State state) throws Exception {
        long value = state.value;
        for (Action action : actions) {
            value = action.run(turn, value);
        }
        return new State(value, state.arrays);
    }

    @Override
    public String toString() {
        return shapes.stream()
                        .map(shape ->
                                shape.size + " members for " + shape.rounds + " x " + shape.stepsPerRound + " steps")
                        .toList()
                + " with " + features;
    }
}
