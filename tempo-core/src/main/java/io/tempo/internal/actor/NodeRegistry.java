package io.tempo.internal.actor;

import io.tempo.ChareStoppedError;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import io.tempo.internal.base.JobNodes;
import io.tempo.internal.chare.CurrentChare;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.trace.Recorder;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Lets a typed proxy find the node and the chare of the thread that calls it. */
public final class NodeRegistry {
    public static final JobNodes<ActorRuntime> NODES = new JobNodes<>(ActorRuntime::node);

    private NodeRegistry() {}

    @SuppressWarnings("ReferenceEquality") // Two jobs in one JVM can have equal settings and numbers.
    static ActorRuntime of(LocalChare chare) {
        ActorRuntime runtime = NODES.find(chare.node.job(), chare.node);
        if (runtime == null || runtime.node() != chare.node) {
            throw CurrentChare.jobClosed(chare.ref);
        }
        return runtime;
    }

    /**
     * Runs {@code action} as the calling chare. A thread that runs no chare of the target's job gets a temporary inbox.
     */
    public static <R extends @Nullable Object> R asChare(Ref target, BiFunction<ActorRuntime, LocalChare, R> action) {
        ActorRuntime runtime = NODES.find(target.id().job(), CurrentChare.node());
        if (runtime == null) {
            throw CurrentChare.jobClosed(target);
        }
        LocalChare caller = CurrentChare.on(runtime.node());
        if (caller != null) {
            caller.enter();
            return action.apply(runtime, caller);
        }
        LocalChare inbox = runtime.spawner().createHosted(Id.Kind.INBOX);
        try {
            showAsCaller(inbox);
            inbox.enter();
            return action.apply(runtime, inbox);
        } catch (ChareStoppedError closing) {
            throw CurrentChare.jobClosed(target);
        } finally {
            inbox.stop();
        }
    }

    private static void showAsCaller(LocalChare inbox) {
        Recorder recorder = inbox.node.recorder();
        LocalChare caller =
                recorder == null ? null : inbox.set.services.hostThreads().tracedCaller();
        if (recorder != null && caller != null) {
            recorder.showAs(inbox.ref, caller.ref);
        }
    }
}
