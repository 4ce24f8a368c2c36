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

/** Knows what a stepped array depends on that no checkpoint holds, and refuses a rollback that would lose any of it. */
final class RollbackGuard {
    private final Id array;
    private final UserLog log;

    /** By node: the step of the latest checkpoint that lacks a message which that node has logged. */
    private final Map<Integer, Long> lastInputSteps = new TreeMap<>();

    /** By the step of a checkpoint, and then by node: a chare of the members that was still running there. */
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

    /** Any thread may call it. */
    void warnIfSenderStartedOver() {
        long resumedAt = unnoticedResume.getAndSet(0);
        if (resumedAt > 0) {
            log.warn(array + " has resumed from step " + resumedAt
                    + ", but a chare that sends to it has started over, and may repeat what the array has had."
                    + " Tempo.firstStep tells where to go on.");
        }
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

    /** A program that asks is assumed to go on from that step, so it gets no warning. Only the main chare calls it. */
    long firstStep(Rpc rpc) {
        unnoticedResume.set(0);
        if (hasUnreadInputs) {
            hasUnreadInputs = false;
            rpc.tellAll(new StepParticipants.FirstStepKnown(array));
        }
        return firstStep;
    }

    /** Throws unless the array, put back to a step on the nodes that are left, would get all that it got before. */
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
