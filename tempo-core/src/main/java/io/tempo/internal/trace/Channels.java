package io.tempo.internal.trace;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;

/**
 * Numbers that tell which events of different chares belong together. Each node computes them by itself, so nothing has to
 * travel with a message. The sends and the receives of a channel pair up in order.
 */
public final class Channels {
    static final long NONE = 0;

    private static final long REPLY = 1;
    private static final long FORK = 2;
    private static final long FORK_RESULT = 3;

    private Channels() {}

    static long ofMessages(ChareRef source, ChareRef target, Tag<?> tag) {
        long ofTag = mix(tag.name().hashCode(), tag.key().orElse(Long.MIN_VALUE));
        return mix(mix(ofTag, fingerprint(source)), fingerprint(target)) | 1;
    }

    public static long ofReply(int callerNode, long ticket) {
        return mix(mix(REPLY, callerNode), ticket) | 1;
    }

    /** From the call that makes a fork to the fork's start. */
    public static long ofFork(int home, long number) {
        return mix(mix(FORK, home), number) | 1;
    }

    public static long ofForkResult(int home, long number) {
        return mix(mix(FORK_RESULT, home), number) | 1;
    }

    /** Returns a number that all members have for one collective call. It is even, and a channel's is odd. */
    public static long ofCollectiveCall(Id collection, long context, long call) {
        return mix(mix(mix(collection.creator(), collection.counter()), context), call) << 2 | 2;
    }

    static boolean isCollectiveCall(long channel) {
        return channel != NONE && (channel & 1) == 0;
    }

    /** Tells apart the members of a collection, and the elements of a keyed array. */
    static int memberOf(ChareRef chare) {
        return chare.index() + chare.id().elementName().hashCode();
    }

    private static long fingerprint(ChareRef chare) {
        return mix(mix(mix(chare.id().creator(), chare.id().counter()), memberOf(chare)), chare.context());
    }

    private static long mix(long hash, long value) {
        long mixed = (hash * 0x9E3779B97F4A7C15L + value) * 0xBF58476D1CE4E5B9L;
        return mixed ^ (mixed >>> 29);
    }
}
