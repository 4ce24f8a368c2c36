package io.tempo.internal.chare;

import io.tempo.CheckpointException;
import io.tempo.internal.address.Id;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** What node 0 knows of the chares that send to a stepped array from outside. No checkpoint holds them. */
final class Outsiders {
    /** By node, the step after which its gate last took a letter to keep. */
    private final Map<Integer, Long> lastLetterSteps = new ConcurrentHashMap<>();

    private final AtomicLong unnoticedResume = new AtomicLong();
    private volatile long firstStep;
    private volatile boolean hasSteppedSender;

    /** A gate's word that it holds letters which a rollback to {@code afterStep}, or to an earlier step, needs. */
    record Heard(Id array, int host, long afterStep, boolean isFromSteps) implements Notice {
        @Override
        public void applyOn(Node node) {
            node.stepping.station(array).outsiders.note(this);
        }
    }

    private void note(Heard heard) {
        lastLetterSteps.put(heard.host, heard.afterStep);
        if (heard.isFromSteps) {
            hasSteppedSender = true;
        }
        long resumedAt = unnoticedResume.getAndSet(0);
        if (resumedAt > 0) {
            System.err.println("warning: " + heard.array + " has resumed from step " + resumedAt
                    + ", but a chare that sends to it has started over, and may repeat what the array has had."
                    + " Tempo.firstStep tells where to go on.");
        }
    }

    void beganAt(long step) {
        firstStep = step;
        unnoticedResume.set(step);
    }

    /** A program that asks is taken to act on the answer. */
    long firstStep() {
        unnoticedResume.set(0);
        return firstStep;
    }

    /** Throws unless the array, put back to a step, would get each later message from outside exactly once. */
    void checkRollback(Id array, long step, int[] living) {
        String refusal = array + " cannot go back to step " + step + ": ";
        if (hasSteppedSender) {
            throw new CheckpointException(
                    refusal + "it takes messages from another stepped array, whose checkpoints are not its own.");
        }
        lastLetterSteps.forEach((host, afterStep) -> {
            if (afterStep >= step && Arrays.binarySearch(living, host) < 0) {
                throw new CheckpointException(refusal + "the messages that chares on node " + host
                        + " have sent it since are lost with that node.");
            }
        });
    }
}
