package io.tempo.internal.drain;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Patterns;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.team.Rendezvous;
import io.tempo.internal.trace.Recorder;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One member's loop in a drain. It handles messages, and tells the {@link NodeActivity} when it has none. */
final class DrainLoop {
    /*
     * The member marks itself idle and then looks at the mailbox once more, and a sender delivers and then looks at the mark.
     * So one of the two notices the message. A sender counts the member as busy before it clears the mark, or the member could
     * run and become idle again before it was counted.
     */

    private static final String OPERATION = "drain";

    private final LocalChare member;
    private final Strand strand;
    private final Rendezvous call;
    private final NodeActivity activity;
    private final long context;
    private final Patterns<?> patterns;
    private final DrainWait wait;
    private final AtomicBoolean isIdle = new AtomicBoolean();
    private final BitSet sentTo = new BitSet(0);

    DrainLoop(LocalChare member, Rendezvous call, NodeActivity activity, Patterns<?> patterns) {
        this.member = member;
        this.strand = member.strand();
        this.call = call;
        this.activity = activity;
        this.context = call.team.collection.context();
        this.patterns = patterns;
        this.wait = new DrainWait(call);
    }

    void run(Drains.Handler handler) throws Exception {
        // A handler may drain a split, and what it sends there may also be for the outer drain.
        IntConsumer outer = member.sendObserver();
        IntConsumer own = sentTo::set;
        member.setSendObserver(outer == null ? own : outer.andThen(own));
        Runnable cancelWake = call.whenOver(strand::wake);
        try {
            for (Envelope envelope = nextRecorded(); envelope != null; envelope = nextRecorded()) {
                handler.handle(envelope);
                member.clearInterrupt();
            }
        } finally {
            cancelWake.run();
            member.setSendObserver(outer);
        }
        call.checkCompleted(member);
    }

    /** The profile gets each wait for a message and the wait for the end, and so none of the time in the handler. */
    private @Nullable Envelope nextRecorded() {
        Recorder recorder = member.node.recorder();
        if (recorder == null) {
            return next();
        }
        long startNanos = recorder.now();
        Envelope envelope = null;
        try {
            envelope = next();
            return envelope;
        } finally {
            if (envelope == null) {
                call.record(recorder, member.ref, OPERATION, 0, startNanos);
            } else {
                recorder.received(
                        (ChareRef) envelope.source(),
                        member.ref.inContext(context),
                        envelope.tag(),
                        Codec.sizeOf(envelope.payload()),
                        OPERATION,
                        startNanos);
            }
        }
    }

    /** Blocks for the next message. Returns null once the drain is over. */
    private @Nullable Envelope next() {
        member.enter();
        Envelope envelope = null;
        while (envelope == null && !call.isOver()) {
            Signal<Boolean> closure = activity.closure();
            if (closure != null) {
                closure.subscribe(lifted -> strand.wake());
                awaitOverOr(closure::hasFired);
            } else {
                envelope = member.mailbox.take(context, patterns);
                envelope = envelope != null ? envelope : takeOrIdle();
            }
        }
        member.checkStopped();
        return envelope;
    }

    /** Returns a match that has just come, or else null after waiting until one may be there. */
    private @Nullable Envelope takeOrIdle() {
        if (!sentTo.isEmpty()) {
            activity.noteSentTo(sentTo);
            sentTo.clear();
        }
        member.mailbox.expect(context, patterns, strand, this::onMatchDelivered);
        try {
            isIdle.set(true);
            Envelope envelope = member.mailbox.take(context, patterns);
            if (envelope == null) {
                activity.countIdle();
                awaitOverOr(() -> !isIdle.get());
            } else if (!isIdle.compareAndSet(true, false)) {
                // The sender has counted this member a second time.
                activity.countIdle();
            }
            return envelope;
        } finally {
            member.mailbox.expectNothing();
        }
    }

    private void onMatchDelivered() {
        if (isIdle.get()) {
            activity.countBusy();
            if (!isIdle.compareAndSet(true, false)) {
                activity.countIdle();
            }
        }
    }

    private void awaitOverOr(BooleanSupplier condition) {
        BooleanSupplier isReady = () -> condition.getAsBoolean() || call.isOver();
        if (!member.node.poller().spinBriefly(strand, isReady)) {
            while (!isReady.getAsBoolean() && member.mayPark(wait, Scheduler.NO_DEADLINE)) {
                strand.park(wait, Scheduler.NO_DEADLINE);
            }
        }
    }
}
