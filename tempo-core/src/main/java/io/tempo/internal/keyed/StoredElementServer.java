package io.tempo.internal.keyed;

import io.tempo.Pending;
import io.tempo.TempoException;
import io.tempo.internal.actor.Caller;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Key;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ReadyResult;
import io.tempo.internal.element.Call;
import io.tempo.internal.element.Runner;
import io.tempo.internal.stored.ReadFailedException;
import io.tempo.internal.stored.StoreResult;
import io.tempo.internal.stored.StoredArray;
import io.tempo.internal.stored.StoredElement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Runs the calls of a stored array. It loads an element before a call, and holds the answer back until it is saved. */
final class StoredElementServer {
    /*
     * An element need not wait for one commit before it runs its next call. The answer is then sent when the commit ends, and
     * the states of the calls in between are written as one. But the runner keeps the element until its last commit has ended.
     * So an element that is not running has no write under way, and moves, checkpoints, closing and the detectors need not know
     * of the store.
     *
     * A call that makes or removes a row always waits. That is why size() can count the rows after the caller's own calls.
     */

    /** After this many calls in a row, an element waits for its commit. That bounds the answers which it holds back. */
    private static final int MOST_PIPELINED_CALLS = 256;

    /** A caller that is faster than the failing of its calls must not keep the runner for ever. */
    private static final int MOST_FAILED_TOGETHER = 1 << 16;

    private final KeyedServices services;
    private final NodeContext node;
    private final Id array;
    private final ElementServer server;
    private final StoredArray store;

    /** The callers whose calls have left their lane, and whose answers wait for a commit. */
    private final Set<Caller> owed = ConcurrentHashMap.newKeySet();

    StoredElementServer(KeyedServices services, Id array, ElementServer server, StoredArray store) {
        this.services = services;
        this.node = services.node();
        this.array = array;
        this.server = server;
        this.store = store;
    }

    List<Caller> owedCallers() {
        return List.copyOf(owed);
    }

    /** As {@link CallHandler#run}. */
    void run(Runner runner, Call first) throws Exception {
        if (first instanceof Call.Query probe && probe.code() == null) {
            server.run(runner, probe);
            return;
        }
        try {
            Call call = first;
            for (int count = 1; call != null; count++) {
                call = runOne(runner, call, count < MOST_PIPELINED_CALLS);
            }
        } finally {
            if (runner.object() instanceof StoredElement element
                    && store.awaitCommit(runner, element).hasFailed()) {
                runner.unload();
            }
        }
    }

    /** Returns the element's next call if it has taken that, and has left this one's answer to the commit. */
    private @Nullable Call runOne(Runner runner, Call call, boolean mayPipeline) {
        StoredElement element = null;
        Object result = null;
        Exception refusal = null;
        try {
            element = activate(runner, call);
            if (element == null) {
                runner.onReturned();
                if (call instanceof Call.Query query) {
                    server.sendExistence(runner.key(), query, false);
                }
                return null;
            }
            if (call instanceof Call.Invocation invocation) {
                server.countReceived(runner, invocation);
            }
            try {
                Object returned = server.execute(runner, call, element.object());
                result = returned instanceof ReadyResult<?> ready ? ready.value() : returned;
            } catch (Exception thrown) {
                if (isVoid(call)) {
                    throw thrown;
                }
                refusal = thrown;
            }
            // A call that was stopped may have returned early, with its object half changed.
            runner.checkRunning();
            if (runner.isRemoving()) {
                store.delete(element);
            } else {
                store.save(runner, element);
            }
        } catch (ReadFailedException e) {
            failWaitingCalls(runner, call, e.result());
            return null;
        } catch (Exception | Error thrown) {
            discard(runner, call, runner.object() instanceof StoredElement held ? held : element, thrown);
            return null;
        }
        if (mayPipeline && refusal == null && mayPipeline(runner, call, element, result)) {
            return answerAtCommit(runner, (Call.Invocation) call, element, result);
        }
        StoreResult<Boolean> commit = store.awaitCommit(runner, element);
        if (commit.hasFailed()) {
            runner.cancelRemoval();
            fail(runner.key(), call, notStored(runner.key(), commit));
        } else if (refusal != null) {
            fail(runner.key(), call, refusal);
        } else {
            deliver(runner, call, result);
        }
        return null;
    }

    private void deliver(Runner runner, Call call, @Nullable Object result) {
        try {
            server.deliver(runner, call, result);
        } catch (Exception | Error thrown) {
            runner.checkRunning();
            fail(runner.key(), call, node.headroom().withNode(thrown));
        }
    }

    private static boolean isVoid(Call call) {
        return call instanceof Call.Invocation invocation && invocation.replyTo() == null;
    }

    /** Returns null if the element does not exist, and the call is one that makes none. */
    private @Nullable StoredElement activate(Runner runner, Call call) throws Exception {
        if (runner.object() instanceof StoredElement known) {
            if (store.isCurrent(runner, known)) {
                runner.checkRunning();
                return known;
            }
            store.awaitCommit(runner, known);
            runner.unloadAndClose();
        }
        boolean makes = call instanceof Call.Invocation invocation && invocation.broadcast() == Call.NO_BROADCAST;
        StoredElement loaded = store.load(runner, makes ? () -> server.runFactory(runner) : null);
        if (loaded != null) {
            runner.setObject(loaded);
        }
        runner.checkRunning();
        return loaded;
    }

    /** Otherwise each waiting call would take a timeout of its own, and the last one could wait for hours. */
    private void failWaitingCalls(Runner runner, Call running, StoreResult<?> read) {
        List<Call> failed = new ArrayList<>();
        Call next = running;
        while (next != null) {
            failed.add(next);
            next = failed.size() < MOST_FAILED_TOGETHER ? runner.takeNextCall() : null;
        }
        runner.onReturned();
        runner.checkRunning();
        Key key = runner.key();
        String problem = key.addressIn(array) + " cannot be loaded";
        long voids = failed.stream().filter(StoredElementServer::isVoid).count();
        if (voids > 0) {
            log(key, voids, read.toException(problem));
        }
        failed.stream()
                .filter(call -> !isVoid(call))
                .forEach(call -> server.sendFailure(key, call, read.toException(problem)));
    }

    /** Drops the object with the changes of the running call, so that the next call loads it again. */
    private void discard(Runner runner, Call call, @Nullable StoredElement element, Throwable thrown) {
        if (element != null) {
            store.awaitCommit(runner, element);
        }
        runner.cancelRemoval();
        runner.onReturned();
        runner.unload();
        // If the array has ended, the caller is told that, and is not sent the error that unwound the call.
        runner.checkRunning();
        fail(runner.key(), call, node.headroom().withNode(thrown));
    }

    private static boolean mayPipeline(Runner runner, Call call, StoredElement element, @Nullable Object result) {
        return call instanceof Call.Invocation
                && !(result instanceof Pending<?> || result instanceof CompletionStage<?>)
                && element.isInStore()
                && runner.hasNextCall();
    }

    private @Nullable Call answerAtCommit(
            Runner runner, Call.Invocation call, StoredElement element, @Nullable Object result) {
        Key key = runner.key();
        Caller replyTo = call.replyTo();
        Object copy;
        try {
            // The next call may change what this one has returned.
            copy = node.codec().copy(result);
        } catch (RuntimeException | Error cannotCopy) {
            StoreResult<Boolean> commit = store.awaitCommit(runner, element);
            fail(key, call, commit.hasFailed() ? notStored(key, commit) : cannotCopy);
            return null;
        }
        if (replyTo != null) {
            owed.add(replyTo);
        }
        element.lastCommit().subscribe(commit -> {
            try {
                if (commit.hasFailed()) {
                    fail(key, call, notStored(key, commit));
                } else if (replyTo != null) {
                    services.replies().answerNow(replyTo, KeyedArray.addressOf(array), copy);
                }
            } catch (RuntimeException | Error cannotSend) {
                fail(key, call, cannotSend);
            }
            if (replyTo != null) {
                owed.remove(replyTo);
            }
        });
        return runner.takeNextCall();
    }

    private TempoException notStored(Key key, StoreResult<Boolean> commit) {
        return commit.toException(key.addressIn(array) + " cannot be stored");
    }

    private void fail(Key key, Call call, Throwable thrown) {
        if (isVoid(call)) {
            log(key, 1, thrown);
        } else {
            server.sendFailure(key, call, thrown);
        }
    }

    private void log(Key key, long voidCalls, Throwable thrown) {
        if (!services.chares().job().isStopped()) {
            ChareRef element = key.addressIn(array);
            String subject = voidCalls == 1
                    ? "A void call to " + element + " has"
                    : voidCalls + " void calls to " + element + " have";
            node.log().logWarning(subject + " failed. The element is loaded again at its next call.", thrown);
        }
    }
}
