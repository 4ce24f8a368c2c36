package io.tempo.internal.team;

import static java.util.Objects.requireNonNull;

import io.tempo.CollectiveMismatchException;
import io.tempo.TempoException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.RankMap;
import io.tempo.internal.bulk.PostedReceive;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LentArrays;
import io.tempo.internal.collective.base.Port;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Mailbox;
import io.tempo.internal.mailbox.Patterns;
import io.tempo.internal.messaging.PendingReceive;
import io.tempo.internal.sync.Waiter;
import io.tempo.internal.team.CollectiveMessage.Abandon;
import io.tempo.internal.team.CollectiveMessage.Dropped;
import io.tempo.internal.team.CollectiveMessage.Step;
import io.tempo.internal.trace.Recorder;
import io.tempo.spi.Scheduler;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives the messages of one collective call between this node and the others. The call's leader uses it.
 */
final class Exchange implements Port, AutoCloseable {
    /*
     * Nodes that disagree about a call may run different algorithms. They would then wait for messages that never come,
     * or finish with a wrong value. So every message describes the call, and the ranks check each other in a ring: each
     * rank sends the next one a message before it first waits, and none finishes before it has heard from the one
     * before. If any two calls differ, then two neighbours in the ring differ.
     *
     * If the algorithm's first send goes to the next rank anyway, the check costs no message. It also keeps a root from
     * running far ahead of a late node and filling that node's heap.
     */
    private static final int CALL_CHECK_STEP = -1;
    private static final Patterns<?> ANY = Patterns.any();

    private final Rendezvous rendezvous;
    private final Team team;
    private final Waiter leader;

    /** The slot of the last member to arrive on this node. */
    private final int lastSlot;

    private final Call call;
    private @Nullable Mailbox mailbox;
    private @Nullable Map<CollectiveState.StepKey, Step> earlySteps;
    private LastArrival lastArrival;
    private boolean hasToldNext;
    private boolean hasHeardPrevious;
    private boolean isFinished;

    /** The members' own arrays while the leader may use them. Null at other times, and in a call that has none. */
    private @Nullable LentArrays arraysInUse;

    /** The steps for which an array is posted. */
    private @Nullable Set<CollectiveState.StepKey> postedSteps;

    /** Unwinds an algorithm whose call cannot be completed, because a member has left. */
    static final class Abandoned extends RuntimeException {
        final ChareRef absent;

        Abandoned(ChareRef absent) {
            super(null, null, false, false);
            this.absent = absent;
        }
    }

    Exchange(Rendezvous rendezvous, Waiter leader, int lastSlot, Call call) {
        this.rendezvous = rendezvous;
        this.team = rendezvous.team;
        this.leader = leader;
        this.lastSlot = lastSlot;
        this.call = call;
        Recorder recorder = leader.node.recorder();
        this.lastArrival = recorder == null
                ? LastArrival.UNKNOWN
                : new LastArrival(team.localRank.member(lastSlot), recorder.now());
    }

    /** Tells the leaders on all nodes, this one included, that the call is aborted because a member has left. */
    static void abandon(Rendezvous rendezvous, ChareRef absent) {
        Team team = rendezvous.team;
        // After a failure or a stop, every member is woken anyway.
        if (team.localRank.ranks() > 1 && team.set.failure() == null && !team.set.isStopped()) {
            Abandon abandon = new Abandon(absent, rendezvous.number);
            team.state.services.rpc().tellOthers(team.collection.rankMap().nodes(), abandon);
            team.state.deliver(absent.context(), rendezvous.number, abandon);
        }
    }

    @Override
    public int rank() {
        return team.localRank.rank();
    }

    @Override
    public int ranks() {
        return team.localRank.ranks();
    }

    /** Lets the leader work on the members' arrays, or throws if a member has left. */
    void resume() {
        LentArrays lent = rendezvous.lentArrays();
        arraysInUse = lent != null && lent.beginUse() ? lent : null;
        checkNobodyLeft();
    }

    /**
     * Stops using the members' arrays. Call it before each wait, so that a member that leaves the call need not wait
     * for another node.
     */
    private void pause() {
        if (arraysInUse != null) {
            arraysInUse.endUse();
            arraysInUse = null;
        }
    }

    private void checkNobodyLeft() {
        if (rendezvous.isOver()) {
            throw new Abandoned(rendezvous.absentMember());
        }
        // A member that leaves takes its array back even if it had no heap left to abort the rendezvous.
        LentArrays lent = rendezvous.lentArrays();
        if (lent != null && lent.isRecalled()) {
            throw new Abandoned(rendezvous.isOver() ? rendezvous.absentMember() : team.memberIn(0));
        }
    }

    @Override
    public void send(int rank, int step, byte[]... parts) {
        team.state.services.network().send(awaitRoom(rank), packet(step, parts));
    }

    @Override
    public void sendArray(int rank, int step, Region elements, byte[]... parts) {
        team.state.services.network().sendArray(awaitRoom(rank), packet(step, parts), elements, () -> awaitRoom(rank));
    }

    /** Waits until the link to a rank has room for a message, and returns that rank's node. */
    private int awaitRoom(int rank) {
        int host = team.collection.rankMap().node(rank);
        pause();
        hasToldNext |= rank == next();
        team.state.services.network().awaitRoom(leader, host);
        resume();
        return host;
    }

    private byte[][] packet(int step, byte[][] parts) {
        CollectivePackets.Header header =
                new CollectivePackets.Header(team.collection.id(), team.collection.context(), rank(), call);
        return team.state.services.packets().encode(header, rendezvous.number, step, lastArrival, parts);
    }

    private CollectiveState.StepKey keyOf(int rank, int step) {
        return new CollectiveState.StepKey(team.collection.context(), rendezvous.number, rank, step);
    }

    @Override
    public void post(int rank, int step, Region into) {
        PostedReceive receive = new PostedReceive(into, null);
        if (arraysInUse != null) {
            arraysInUse.notePosted(receive);
        }
        CollectiveState.StepKey key = keyOf(rank, step);
        postedSteps = postedSteps != null ? postedSteps : new HashSet<>();
        postedSteps.add(key);
        team.state.posted.put(key, receive);
    }

    private void takeBack(CollectiveState.StepKey step) {
        PostedReceive receive = team.state.posted.remove(step);
        if (receive != null) {
            receive.recall(false);
        }
    }

    @Override
    public byte[][] receive(int rank, int step) {
        return await(rank, step).parts();
    }

    @Override
    public Received receiveArray(int rank, int step) {
        Step found = await(rank, step);
        if (postedSteps != null && postedSteps.remove(keyOf(rank, step))) {
            takeBack(keyOf(rank, step));
        }
        return new Received(found.parts(), found.array());
    }

    private Step await(int rank, int step) {
        tellNext();
        Step found = earlySteps == null ? null : earlySteps.remove(keyOf(rank, step));
        while (found == null) {
            Step arrived = awaitStep(rank);
            if (arrived.rank() == rank && arrived.number() == step) {
                found = arrived;
            } else {
                earlySteps = earlySteps != null ? earlySteps : new HashMap<>();
                earlySteps.put(keyOf(arrived.rank(), arrived.number()), arrived);
            }
        }
        return found;
    }

    /** Completes the ring check that the nodes made the same call. No member may get a result before this. */
    void finish() {
        if (ranks() > 1) {
            tellNext();
            while (!hasHeardPrevious) {
                awaitStep(previous());
            }
        }
        isFinished = true;
    }

    LastArrival lastArrival() {
        return lastArrival;
    }

    /** Sends the next rank the ring check's message, unless the algorithm has already sent it one. */
    private void tellNext() {
        if (!hasToldNext) {
            send(next(), CALL_CHECK_STEP);
        }
    }

    private int next() {
        return (rank() + 1) % ranks();
    }

    private int previous() {
        return (rank() + ranks() - 1) % ranks();
    }

    /** Returns the next step from any rank. It gives up if the first member of {@code awaitedRank} has ended. */
    private Step awaitStep(int awaitedRank) {
        long context = team.collection.context();
        if (mailbox == null) {
            mailbox = team.state.mailbox(context, rendezvous.number);
        }
        RankMap rankMap = team.collection.rankMap();
        pause();
        checkNobodyLeft();
        Envelope envelope = PendingReceive.takeSoon(leader, mailbox, context, ANY);
        if (envelope == null) {
            ChareRef head = team.collection.at(rankMap.head(awaitedRank));
            envelope = new PendingReceive(
                            leader, team.state.services.deathWatch(), mailbox, context, ANY, List.of(head))
                    .await(new RemoteWait(rendezvous, head.node()), Scheduler.NO_DEADLINE, null);
            if (envelope == null) {
                throw new Abandoned(head);
            }
        }
        resume();
        return switch ((CollectiveMessage) requireNonNull(envelope.open())) {
            case Abandon abandon -> throw new Abandoned(abandon.absent());
            case Dropped dropped -> throw dropped.step().toException();
            case Step step -> {
                checkSameCall(rankMap.head(step.rank()), step.call());
                hasHeardPrevious |= step.rank() == previous();
                lastArrival = lastArrival.orLater(step.lastArrival());
                yield step;
            }
        };
    }

    /** Compares another member's call with that of this node's first member. */
    @SuppressWarnings("ReferenceEquality")
    void checkSameCall(int member, Call other) {
        if (call != other && !call.equals(other)) {
            int head = team.localRank.member(0);
            String ours = "member " + head + " called " + call;
            String theirs = "member " + member + " called " + other;
            throw new CollectiveMismatchException("The members of " + team.collection + " disagree about collective #"
                    + rendezvous.number + ": " + (head < member ? ours + ", but " + theirs : theirs + ", but " + ours)
                    + ". All members must make the same collective calls in the same order.");
        }
    }

    @Override
    public void share(int count, IntConsumer task) {
        rendezvous.share(leader, lastSlot, count, task);
        checkNobodyLeft();
    }

    @Override
    public RuntimeException operatorFailed(int member, Throwable thrown) {
        leader.checkStopped();
        team.set.failHere(team.collection.at(member).inContext(ChareRef.OWN_CONTEXT), thrown);
        leader.checkPeers();
        return new TempoException("An operator failed.", thrown);
    }

    @Override
    public void close() {
        pause();
        if (ranks() == 1) {
            return;
        }
        if (postedSteps != null) {
            postedSteps.forEach(this::takeBack);
        }
        if (isFinished) {
            team.state.discardMailbox(team.collection.context(), rendezvous.number);
        } else {
            team.state.closeMailbox(team.collection.context(), rendezvous.number);
        }
    }
}
