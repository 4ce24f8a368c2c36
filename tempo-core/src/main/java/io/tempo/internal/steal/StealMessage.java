package io.tempo.internal.steal;

import io.tempo.internal.cluster.ControlMessage;
import java.util.List;

/**
 * The messages of a steal. An {@link Offer} stands until a {@link Steal} gets no forks, and a victim makes no second
 * offer while one stands. So a thief asks only nodes that had forks to spare, and each of them in vain only once.
 */
sealed interface StealMessage extends ControlMessage {
    /** Says that the victim has more forks than free cores. */
    record Offer(int victim) implements StealMessage {}

    /** Asks for forks, because the thief has a free core and nothing to begin on it. */
    record Steal(int thief) implements StealMessage {}

    /** Answers a {@link Steal}, perhaps with no forks. */
    record Stolen(int victim, List<StolenFork> forks) implements StealMessage {}

    /** Gives forks back to their victim, because the thief is leaving the job. */
    record Returned(int thief, List<StolenFork> forks) implements StealMessage {}

    /** A fork on its way. Reports name it by {@code serial}. */
    record StolenFork(long serial, Fork.Lineage lineage, Bodies.Encoded body) {}
}
