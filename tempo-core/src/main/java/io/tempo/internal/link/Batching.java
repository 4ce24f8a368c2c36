package io.tempo.internal.link;

/**
 * Decides which short packets of one link wait for others, so that a burst of them costs few system calls. A packet
 * waits only if several have come just before it, so a lone one never does. The link's lock guards it.
 *
 * <p>Waiting packets leave when enough have gathered, when the sender of one begins to wait, or when the peer
 * acknowledges the frame before them. The last can take a millisecond. If that happens, the program computes after its
 * bursts, and the link lets longer bursts through before it holds a packet again.
 */
final class Batching {
    static final int MOST_BYTES = 16 << 10;

    /** Packets that are closer together than this belong to one burst. It is about the cost of a write to a socket. */
    private static final long GAP_NANOS = 7_000;

    /** A burst that is under way outlasts a longer gap, such as a page fault causes. */
    private static final long LONG_GAP_NANOS = 30_000;

    private static final long LATE_NANOS = 200_000;
    private static final int FEWEST_UNHELD = 3;
    private static final int MOST_UNHELD = 256;

    /** How many packets of a burst are sent one by one. */
    private int unheld = FEWEST_UNHELD;

    private int packetsInBurst;
    private long lastNanos = Long.MIN_VALUE / 2;

    /** Counts a packet, and tells whether it is far enough into a burst to be held. */
    boolean onPacket(long nowNanos) {
        long gapNanos = packetsInBurst > unheld ? LONG_GAP_NANOS : GAP_NANOS;
        packetsInBurst = nowNanos - lastNanos < gapNanos ? Math.min(packetsInBurst + 1, MOST_UNHELD + 1) : 1;
        lastNanos = nowNanos;
        return packetsInBurst > unheld;
    }

    /** Tells whether the next packet of this burst may be held. */
    boolean mayHoldNext() {
        return packetsInBurst >= unheld;
    }

    /** The time that a write takes does not count as a gap in the burst. */
    void onWritten(long nowNanos) {
        lastNanos = nowNanos;
    }

    /** Learns that held packets leave without a later packet having pushed them out. */
    void onReleased(long nowNanos) {
        if (nowNanos - lastNanos > LATE_NANOS) {
            unheld = Math.min(2 * unheld, MOST_UNHELD);
        } else {
            relax();
        }
    }

    /** Learns that a thread has begun to wait, which ends the burst. */
    void onWait() {
        packetsInBurst = 0;
    }

    /** Moves back towards holding packets early, since the program may have changed its ways. */
    void relax() {
        unheld = Math.max(unheld - 1, FEWEST_UNHELD);
    }
}
