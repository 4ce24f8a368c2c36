package io.tempo.internal.keyed;

import io.tempo.Actors;
import io.tempo.Pending;
import io.tempo.internal.actor.Caller;
import io.tempo.internal.actor.Replies;
import io.tempo.internal.address.Key;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ReadyResult;
import io.tempo.internal.codec.KeyCodec;
import io.tempo.internal.element.Call;
import io.tempo.internal.element.Runner;
import io.tempo.internal.future.StageResult;
import io.tempo.internal.keyed.proxy.ElementSelf;
import io.tempo.internal.keyed.proxy.KeyedRef;
import io.tempo.internal.trace.Recorder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the program's code for the elements of one array: it makes them, calls them, and sends their answers. */
final class ElementServer {
    private static final byte[] EXISTS = {};

    private final KeyedServices services;
    private final NodeContext node;
    private final KeyedRef<Object, ?> ref;
    private final KeyedDefinition definition;
    private final EntryMethods methods;

    private interface Code {
        @Nullable
        Object run() throws Exception;
    }

    ElementServer(KeyedServices services, KeyedRef<Object, ?> ref, KeyedDefinition definition) {
        this.services = services;
        this.node = services.node();
        this.ref = ref;
        this.definition = definition;
        this.methods = EntryMethods.of(definition.type());
    }

    /** As {@link CallHandler#run}. */
    void run(Runner runner, Call call) throws Exception {
        if (call instanceof Call.Invocation invocation) {
            invoke(runner, invocation);
        } else {
            answer(runner, (Call.Query) call);
        }
    }

    private void invoke(Runner runner, Call.Invocation call) throws Exception {
        Object known = runner.object();
        if (known == null && call.broadcast() != Call.NO_BROADCAST) {
            return;
        }
        services.chares().totals().received().increment();
        Recorder recorder = node.recorder();
        if (recorder != null && call.source() != null) {
            recorder.received(
                    call.source(),
                    runner.chare().ref,
                    methods.tagOf(call.method()),
                    call.arguments().bytes(),
                    "receive",
                    recorder.now());
        }
        Object element = known != null ? known : make(runner);
        Code code =
                () -> methods.invoke(call.method(), element, call.arguments().open(node.codec()));
        Caller replyTo = call.replyTo();
        if (replyTo == null) {
            returning(runner, code);
            return;
        }
        Replies replies = services.replies();
        try {
            Object result = StageResult.wrapIfStage(returning(runner, code));
            if (result instanceof Pending<?> later && !(later instanceof ReadyResult<?>)) {
                replies.answer(replyTo, runner.chare(), later);
            } else {
                replies.answerNow(
                        replyTo, ref.address(), result instanceof ReadyResult<?> ready ? ready.value() : result);
            }
        } catch (Exception | Error thrown) {
            report(runner, thrown, failure -> replies.sendFailure(replyTo, ref.address(), failure));
        }
    }

    private Object make(Runner runner) throws Exception {
        Object key = KeyCodec.decode(runner.key().bytes(), node.classLoader());
        Object made = definition.factory().run(new ElementSelf<>(ref, key));
        if (!definition.type().isInstance(made)) {
            throw new IllegalArgumentException(
                    "The factory must return a " + definition.type().getName() + ", but returned "
                            + (made == null ? "null" : "a " + made.getClass().getName()) + ".");
        }
        runner.setObject(made);
        return made;
    }

    private static @Nullable Object returning(Runner runner, Code code) throws Exception {
        try {
            return code.run();
        } finally {
            runner.onReturned();
        }
    }

    /** Passes what a call with a result has thrown to its caller. An error also fails the array. */
    private void report(Runner runner, Throwable thrown, Consumer<Throwable> toCaller) {
        // If the array has ended, the caller is told that, and is not sent the error that unwound the call.
        runner.checkRunning();
        toCaller.accept(node.headroom().withNode(thrown));
        if (thrown instanceof Error error) {
            throw error;
        }
    }

    @SuppressWarnings("unchecked") // The call takes the array's interface, which every element implements.
    private void answer(Runner runner, Call.Query query) {
        Object element = runner.object();
        Call.SharedCode code = query.code();
        if (element == null || code == null) {
            runner.onReturned();
            sendExistence(runner.key(), query, element != null);
            return;
        }
        try {
            Object result = StageResult.wrapIfStage(
                    returning(runner, () -> ((Actors.Call<Object, ?>) code.get(node.codec())).on(element)));
            sendResult(
                    runner.key(),
                    query,
                    node.codec().encode(result instanceof Pending<?> later ? later.await() : result),
                    false);
        } catch (Exception | Error thrown) {
            report(
                    runner,
                    thrown,
                    failure ->
                            sendResult(runner.key(), query, node.controlCodec().encodeFailure(failure), true));
        }
    }

    void sendExistence(Key key, Call.Query query, boolean exists) {
        sendResult(key, query, exists ? EXISTS : null, false);
    }

    private void sendResult(Key key, Call.Query query, byte @Nullable [] value, boolean isFailure) {
        Caller collector = query.collector();
        services.rpc().tell(collector.node(), new KeyedMessages.QueryResult(collector.ticket(), key, value, isFailure));
    }
}
