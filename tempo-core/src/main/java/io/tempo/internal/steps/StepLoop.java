package io.tempo.internal.steps;

import static java.util.Objects.requireNonNull;

import io.tempo.TempoException;
import io.tempo.internal.balance.LoadHistory;
import io.tempo.internal.balance.LoadSummary;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.Recipe;
import io.tempo.internal.checkpoint.MemberCodec;
import io.tempo.internal.checkpoint.SavedMember;
import io.tempo.internal.context.MemberContext;
import io.tempo.internal.recovery.Origin;
import io.tempo.internal.resize.OldMembers;
import io.tempo.internal.spawn.Results;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Stopwatch;
import io.tempo.spi.Wait;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps of the members that a stepped array has on this node. A move or a rollback replaces it by a new loop.
 */
public final class StepLoop {
    private static final int IS_NOT_DONE = 1;
    private static final int WANTS_PAUSE = 2;

    final ChareSet set;
    private final NodeContext node;
    final MemberNames names = new MemberNames();
    private final Results results;
    private final MemberCodec codec;
    private final StepProgram program;
    private final long firstStep;
    private final LoadHistory history;

    /** Null unless the members make their states from a checkpoint of another member count. */
    private final @Nullable OldMembers oldMembers;

    // Indexed by slot. Each member writes only its own element, and other threads read it in a pause.
    private final @Nullable Object[] states;
    private final long[] loads;
    private final long[] steps;
    private final long[] creationsInStep;
    private final Map<Integer, Integer> wishes = new ConcurrentHashMap<>();

    /** The pause that the members are in, or will come to next. */
    private volatile Pause pause;

    private volatile long pauseAtNanos;
    private volatile long measurement;

    /**
     * Whether the members should pause at the end of a step in which one of them sends to a chare outside the array.
     */
    private volatile boolean pausesAfterSend;

    /**
     * What one node or several tell the coordinator when their members have paused.
     *
     * @param isLast whether they have taken their last step, and have only the finish function left
     * @param loads the members' computing time in the current measurement
     * @param wishes for each member that has called {@code moveTo}, by index, the node that it asked for
     */
    public record Report(long step, boolean isLast, LoadSummary loads, Map<Integer, Integer> wishes) {
        /** The report of members that have ended, and so will not pause. */
        static final Report OVER = new Report(-1, false, LoadSummary.NONE, Map.of());

        Report plus(Report other) {
            if (isOver() || other.isOver()) {
                return OVER;
            }
            Map<Integer, Integer> allWishes = new TreeMap<>(wishes);
            allWishes.putAll(other.wishes);
            return new Report(step, isLast, loads.plus(other.loads), allWishes);
        }

        public boolean isOver() {
            return step < 0;
        }
    }

    private record Pause(AtomicInteger missing, Signal<Report> reached, Signal<Boolean> over) {
        Pause(int members) {
            this(new AtomicInteger(members), new Signal<>(), new Signal<>());
        }
    }

    private StepLoop(
            Results results,
            MemberCodec codec,
            ChareSet set,
            StepProgram program,
            long firstStep,
            @Nullable OldMembers oldMembers) {
        this.oldMembers = oldMembers;
        this.results = results;
        this.codec = codec;
        this.set = set;
        this.node = set.node;
        this.program = program;
        this.firstStep = firstStep;
        states = new @Nullable Object[set.slots()];
        loads = new long[set.slots()];
        history = new LoadHistory(set.slots(), node.scheduler().parallelism());
        steps = new long[set.slots()];
        creationsInStep = new long[set.slots()];
        pause = new Pause(set.slots());
        Arrays.fill(steps, firstStep);
    }

    /**
     * Starts the members, which wait in a pause. A member that is not in {@code saved} makes its state when that pause
     * ends: from {@code oldMembers}, or with the start function if that is null.
     */
    static StepLoop begin(
            StepServices services,
            MemberCodec codec,
            ChareSet set,
            StepProgram program,
            long step,
            Map<Integer, SavedMember> saved,
            @Nullable OldMembers oldMembers) {
        StepLoop loop = new StepLoop(services.results(), codec, set, program, step, oldMembers);
        Pause firstPause = loop.pause;
        services.launcher().start(set, chare -> {
            int slot = loop.slotOf(chare.ref.index());
            SavedMember member = saved.remove(chare.ref.index());
            if (member != null) {
                loop.restore(chare, slot, member);
            }
            boolean isNew = member == null;
            return self -> loop.run((MemberContext) self, slot, isNew, firstPause);
        });
        set.ending.subscribe(outcome -> loop.pause.reached.fire(Report.OVER));
        return loop;
    }

    private void restore(LocalChare chare, int slot, SavedMember member) {
        states[slot] = member.state();
        chare.restoreSplits(member.splits());
        for (SavedMember.SavedMessage message : member.unread()) {
            if (!names.restore(chare.ref.index(), message)) {
                UnreadCopies.deliver(message, chare);
            }
        }
    }

    /** Returns a paused member in the form in which it is saved. The state is not copied. */
    SavedMember capture(int slot) {
        LocalChare chare = set.chareInSlot(slot);
        if (chare == null || set.isStopped()) {
            throw new TempoException("the members have ended");
        }
        return new SavedMember(
                states[slot],
                chare.splits(),
                Stream.concat(UnreadCopies.of(chare).stream(), names.save(chare.ref))
                        .toList());
    }

    /**
     * Ends the pause, and returns a signal for the next one. The members pause again at the first end of a step at
     * which a pause is due or the delay has passed. Their loads until then count for the measurement with the given number.
     */
    Signal<Report> proceed(long delayNanos, boolean pausesAfterSendOutwards, long nextMeasurement) {
        measurement = nextMeasurement;
        pausesAfterSend = pausesAfterSendOutwards;
        Pause last = pause;
        Pause next = new Pause(set.slots());
        pauseAtNanos = node.deadlineAfter(Duration.ofNanos(delayNanos));
        pause = next;
        if (set.ending.hasFired()) {
            next.reached.fire(Report.OVER);
        }
        last.over.fire(true);
        return next.reached;
    }

    /** Makes the members pause at the end of their current step, and returns roughly which step that is. */
    public long pauseSoon() {
        pauseAtNanos = 0;
        return steps[0];
    }

    /** As {@link LoadHistory#recent}. */
    public List<long[]> recentLoads() {
        return history.recent();
    }

    void noteSendOutwards() {
        if (pausesAfterSend) {
            pauseAtNanos = 0;
        }
    }

    /** Only the member itself may call it. */
    Origin originOf(int index) {
        return new Origin(index, steps[slotOf(index)]);
    }

    /** Only the member itself may call it. */
    Origin originOfNextChild(int index) {
        return originOf(index).child(++creationsInStep[slotOf(index)]);
    }

    private int slotOf(int index) {
        return requireNonNull(set.collection).rankMap().slotOf(index);
    }

    void requestMove(int index, int target) {
        wishes.put(index, target);
    }

    private void run(MemberContext self, int slot, boolean isNew, Pause firstPause) throws Exception {
        try {
            runSteps(self, slot, isNew, firstPause);
        } finally {
            // Free the state. If it has filled the heap, the room is needed to report that.
            states[slot] = null;
        }
    }

    @SuppressWarnings("NullAway") // The recipe's own types say whether a state may be null.
    private void runSteps(MemberContext self, int slot, boolean isNew, Pause firstPause) throws Exception {
        Recipe<@Nullable Object, @Nullable Object> recipe = program.recipe();
        Stopwatch stopwatch = (Stopwatch) self.chare.strand();
        awaitEndOfPause(firstPause, self.chare);
        names.registerAgain(self);
        if (isNew) {
            states[slot] = makeState(self, slot);
            if (slot == 0 && node.settings().steps().savesCheckpoints()) {
                // Try to save one state now, so that one which cannot be saved fails at the start and not hours later.
                codec.write(new SavedMember(states[slot], 0, List.of()), OutputStream.nullOutputStream());
            }
        }
        stopwatch.lap();
        for (long step = firstStep; ; step++) {
            boolean isDone = step == recipe.count() || recipe.isDone().holds(states[slot]);
            int flags = self.endStep(
                    "the end of a step", (isDone ? 0 : IS_NOT_DONE) | (wantsPause(step) ? WANTS_PAUSE : 0));
            boolean isLast = (flags & IS_NOT_DONE) == 0;
            if ((flags & WANTS_PAUSE) != 0 || (isLast && node.settings().steps().savesCheckpoints())) {
                loads[slot] = stopwatch.lap();
                pauseAt(step, isLast, self.chare);
            }
            steps[slot] = step;
            creationsInStep[slot] = 0;
            if (isLast) {
                break;
            }
            states[slot] = recipe.step().run(self, states[slot], step);
        }
        Object result = recipe.last().run(self, states[slot]);
        self.endStep("the end of the array", 0);
        if (program.hasResult()) {
            results.report(set, self.chare.ref, result);
        }
    }

    private @Nullable Object makeState(MemberContext self, int slot) throws Exception {
        if (oldMembers == null) {
            steps[slot] = -1;
            return program.recipe().start().run(self);
        }
        // A rollback to the checkpoint repeats the resize function, so what it does counts as part of the first step.
        // Its creations get negative numbers, so that their origins differ from those of that step's own.
        creationsInStep[slot] = Long.MIN_VALUE;
        return oldMembers.resize(requireNonNull(program.resize()), self);
    }

    private boolean wantsPause(long step) {
        return !wishes.isEmpty()
                || (step > firstStep
                        && (program.isCheckpointDue(step) || node.scheduler().nowNanos() >= pauseAtNanos));
    }

    private void pauseAt(long step, boolean isLast, LocalChare chare) {
        Pause current = pause;
        if (current.missing.decrementAndGet() == 0) {
            Map<Integer, Integer> requested = new TreeMap<>(wishes);
            wishes.clear();
            current.reached.fire(new Report(step, isLast, history.add(measurement, loads), requested));
        }
        awaitEndOfPause(current, chare);
    }

    private static void awaitEndOfPause(Pause pause, LocalChare chare) {
        chare.await(pause.over, Wait.in("pause between steps", () -> "for its array to be saved or moved"));
    }
}
