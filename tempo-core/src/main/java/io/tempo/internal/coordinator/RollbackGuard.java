package io.tempo.internal.coordinator;

import io.tempo.CheckpointException;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.UserLog;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.steps.StepParticipants;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Refuses a rollback of a stepped array that would lose something which no checkpoint holds: messages from outside, or
 * chares that the members have started.
 */
final class RollbackGuard {
    private final Id array;
    private final UserLog log;

    /** For each node, the step of the latest checkpoint that lacks a message in that node's input log. */
    private final Map<Integer, Long> lastInputSteps = new TreeMap<>();

    /**
     * By the step of a checkpoint, and then by node: a child that was still running on that node at that checkpoint.
     */
    private final NavigableMap<Long, Map<Integer, Id>> unsavedChares = new TreeMap<>();

    private final AtomicLong unnoticedResume = new AtomicLong();
    private volatile long firstStep;
    private volatile boolean hasUnreadInputs;
    private boolean hasWarnedOfUnsaved;

    RollbackGuard(Id array, UserLog log) {
        this.log = log;
        this.array = array;
    }

    void noteInput(int host, long afterStep) {
        lastInputSteps.put(host, afterStep);
    }

    /**
     * Warns once if the array has resumed and the program has not asked for its first step. It is called when a message
     * from outside is logged, on any thread.
     */
    void warnIfSenderStartedOver() {
        long resumedAt = unnoticedResume.getAndSet(0);
        if (resumedAt > 0) {
            log.warn(array + " has resumed from step " + resumedAt
                    + ", but a chare that sends to it has started over, and may repeat what the array has had."
                    + " Tempo.firstStep tells where to go on.");
        }
    }

    /** Tells whether a node has logged a message that the checkpoint at a step lacks. */
    boolean hasInputsSince(long step, int host) {
        return lastInputSteps.getOrDefault(host, -1L) >= step;
    }

    void noteUnsaved(long step, int host, Id chare) {
        unsavedChares.computeIfAbsent(step, key -> new TreeMap<>()).put(host, chare);
        if (!hasWarnedOfUnsaved) {
            hasWarnedOfUnsaved = true;
            log.warn(
                    "the checkpoint of " + array + " at step " + step + " lacks " + chare
                            + ", which a member has started and which still runs. Start and join such a chare within one step.");
        }
    }

    void forgetBefore(long step) {
        unsavedChares.headMap(step).clear();
    }

    void beganAt(long step, boolean hasUnread) {
        firstStep = step;
        hasUnreadInputs = hasUnread;
        unnoticedResume.set(step);
    }

    /**
     * Returns the step at which the array began in this job. A program that asks is assumed to go on from that step, so
     * it is not warned about starting over. Only the main chare calls it.
     */
    long firstStep(Rpc rpc) {
        unnoticedResume.set(0);
        if (hasUnreadInputs) {
            hasUnreadInputs = false;
            rpc.tellAll(new StepParticipants.FirstStepKnown(array));
        }
        return firstStep;
    }

    /**
     * Throws if the array, rolled back to a step on the live nodes, would miss a message or a child that it had before.
     */
    void check(long step, int[] living) {
        lastInputSteps.forEach((host, afterStep) -> {
            if (afterStep >= step && Arrays.binarySearch(living, host) < 0) {
                throw refusal(
                        step,
                        "the messages that chares on node " + host + " have sent it since are lost with that node.");
            }
            if (step < firstStep) {
                throw refusal(
                        step, "the messages that it was sent before step " + firstStep + " came from an earlier job.");
            }
        });
        unsavedChares.tailMap(step, false).clear();
        unsavedChares.getOrDefault(step, Map.of()).forEach((host, chare) -> {
            if (Arrays.binarySearch(living, host) < 0) {
                throw refusalFor(step, chare);
            }
        });
    }

    CheckpointException refusalFor(long step, Id unsavedChare) {
        return refusal(
                step,
                "a member had started " + unsavedChare + " before that checkpoint, which does not hold it."
                        + " Start and join such a chare within one step.");
    }

    CheckpointException refusal(long step, String reason) {
        return new CheckpointException(array + " cannot go back to step " + step + ": " + reason);
    }
}
