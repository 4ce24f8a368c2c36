package io.tempo.internal.collective;

import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One member's side of one collective call. The member creates it, with a snapshot of its input if one is needed. The
 * member then waits until the call is over on its node, so the thread that runs the call may use the member's buffers.
 *
 * @param <R> what the member gets back
 */
public abstract class Collective<R extends @Nullable Object> {
    final LocalRank localRank;
    private final Call call;

    protected Collective(LocalRank localRank, Call call) {
        this.localRank = localRank;
        this.call = localRank.intern(call);
    }

    public Call call() {
        return call;
    }

    /** Tells whether {@link #run} works on the caller's own array. Such a call runs none of the program's code. */
    public boolean lendsArray() {
        return false;
    }

    /**
     * Takes over what {@link #run} needs of {@code next}, which is an equal call. Each of the two stands for itself and
     * for the calls that it has taken over, and the slots of {@code next} follow those of this one. It runs none of the
     * program's code and uses none of its arrays, since other members may still be missing.
     */
    public void combine(Collective<?> next) {}

    /**
     * Runs the call for a whole node, once, on the call in slot 0.
     *
     * @param local the calls of this node's members, by slot. Their {@link #call()}s all equal this one's.
     * @return what each member's {@link #finish} gets
     */
    public abstract @Nullable Object run(List<Collective<?>> local, Port port);

    /** Makes this member's result, on its own thread. */
    public abstract R finish(@Nullable Object shared);
}
