package io.tempo.internal.keyed;

import static java.util.Objects.requireNonNull;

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
import org.jspecify.annotations.Nullable;

/** Runs the program's code for the elements of one array: it makes them, calls them, and sends their answers. */
final class ElementServer {
    private static final byte[] EXISTS = {};

    private final KeyedServices services;
    private final NodeContext node;
    private final KeyedRef<Object, ?> ref;
    private final KeyedDefinition definition;
    private final EntryMethods methods;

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
        countReceived(runner, call);
        Object element = known != null ? known : make(runner);
        if (call.replyTo() == null) {
            execute(runner, call, element);
        } else {
            executeAndDeliver(runner, call, element);
        }
    }

    void countReceived(Runner runner, Call.Invocation call) {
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
    }

    private Object make(Runner runner) throws Exception {
        Object made = runFactory(runner);
        runner.setObject(made);
        return made;
    }

    Object runFactory(Runner runner) throws Exception {
        Object key = KeyCodec.decode(runner.key().bytes(), node.classLoader());
        Object made = definition.factory().run(new ElementSelf<>(ref, key));
        if (!definition.type().isInstance(made)) {
            throw new IllegalArgumentException(
                    "The factory must return a " + definition.type().getName() + ", but returned "
                            + (made == null ? "null" : "a " + made.getClass().getName()) + ".");
        }
        return made;
    }

    private void answer(Runner runner, Call.Query query) {
        Object element = runner.object();
        if (element == null || query.code() == null) {
            runner.onReturned();
            sendExistence(runner.key(), query, element != null);
        } else {
            executeAndDeliver(runner, query, element);
        }
    }

    /** Passes what a call with a result returns or throws to its caller. An error also fails the array. */
    private void executeAndDeliver(Runner runner, Call call, Object element) {
        try {
            deliver(runner, call, execute(runner, call, element));
        } catch (Exception | Error thrown) {
            // If the array has ended, the caller is told that, and is not sent the error that unwound the call.
            runner.checkRunning();
            sendFailure(runner.key(), call, node.headroom().withNode(thrown));
            if (thrown instanceof Error error) {
                throw error;
            }
        }
    }

    /** Runs an entry method, or the function of a query. */
    @SuppressWarnings("unchecked") // The function takes the array's interface, which every element implements.
    @Nullable
    Object execute(Runner runner, Call call, Object element) throws Exception {
        try {
            if (call instanceof Call.Invocation invocation) {
                return methods.invoke(
                        invocation.method(), element, invocation.arguments().open(node.codec()));
            }
            Call.SharedCode code = requireNonNull(((Call.Query) call).code());
            return ((Actors.Call<Object, ?>) code.get(node.codec())).on(element);
        } finally {
            runner.onReturned();
        }
    }

    /** Sends what a call has returned to whoever waits for it. If it throws, it has sent nothing. */
    void deliver(Runner runner, Call call, @Nullable Object returned) {
        Object result = StageResult.wrapIfStage(returned);
        if (call instanceof Call.Query query) {
            Object value = result instanceof Pending<?> later ? later.await() : result;
            sendResult(runner.key(), query, node.codec().encode(value), false);
            return;
        }
        Caller replyTo = ((Call.Invocation) call).replyTo();
        if (replyTo == null) {
            return;
        }
        Replies replies = services.replies();
        if (result instanceof Pending<?> later && !(later instanceof ReadyResult<?>)) {
            replies.answer(replyTo, runner.chare(), later);
        } else {
            replies.answerNow(replyTo, ref.address(), result instanceof ReadyResult<?> ready ? ready.value() : result);
        }
    }

    /** Has a call with a result throw in its caller. */
    void sendFailure(Key key, Call call, Throwable thrown) {
        if (call instanceof Call.Query query) {
            sendResult(key, query, node.controlCodec().encodeFailure(thrown), true);
        } else {
            services.replies().sendFailure(requireNonNull(((Call.Invocation) call).replyTo()), ref.address(), thrown);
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
