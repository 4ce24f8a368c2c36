package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Cohort;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.trace.Recorder;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a message from its sender to a mailbox here, or to the link that leads there. */
final class Post {
    private static final int NO_LOOK = -1;

    /** From this size on, an array goes to another node with no encoded copy at either end. */
    private static final int LONG_ARRAY_BYTES = 4 << 10;

    private final Node node;
    private final LongAdder dropped = new LongAdder();

    /** By peer: about how many bytes have come since {@link Pressure} last looked. */
    private final long[] bytesSinceLook;

    Post(Node node, int nodes) {
        this.node = node;
        this.bytesSinceLook = new long[nodes];
    }

    void send(Cell sender, ChareRef source, ChareRef address, Tag<?> tag, @Nullable Object value, boolean isGivenUp) {
        requireNonNull(tag, "tag");
        ChareRef target = address;
        if (address.id().isStepped()) {
            if (!address.id().equals(sender.ref.id())) {
                sendThroughGate(sender, source, address, tag, value);
                return;
            }
            target = placed(address, requireNonNull(sender.branch.collection));
        }
        // Wait before copying, so that a thousand held-back senders do not each hold a copy.
        node.pressure.awaitReceiver(sender, target);
        boolean mayEcho = mayEcho(sender, target.id(), value);
        if (target.node() == node.index && !mayEcho) {
            Object packed = isGivenUp ? value : node.codec.pack(value);
            Envelope envelope = new Envelope(target.context(), source, tag, packed, Codec.bytesOf(packed));
            node.pressure.checkRoom(sender, node.index, envelope.bytes());
            sender.countSent(1, envelope.bytes() - Envelope.OVERHEAD_BYTES);
            if (node.recorder != null) {
                node.recorder.sent(source, target, tag, Codec.sizeOf(packed));
            }
            deliver(target.id(), target.index(), envelope, sender.takeLook() ? node.index : NO_LOOK);
        } else if (!mayEcho && node.codec.arrayBytes(value) >= LONG_ARRAY_BYTES) {
            awaitLink(sender, target.node());
            account(sender, source, target, target.node(), tag, Codec.bytesOf(value));
            node.peers.sendWithArray(target.node(), Packets.messageHeader(source, target, tag), requireNonNull(value));
        } else {
            byte[] encoded = admit(sender, source, target, target.node(), tag, value);
            emit(sender, mayEcho, target.id(), target.node(), Packets.message(source, target, tag, encoded));
        }
    }

    /** Waits for room on the way to {@code host}, and encodes and counts a message. */
    private byte[] admit(Cell sender, ChareRef source, ChareRef target, int host, Tag<?> tag, @Nullable Object value) {
        awaitLink(sender, host);
        byte[] encoded = node.codec.encode(value);
        account(sender, source, target, host, tag, encoded.length);
        return encoded;
    }

    private void account(Cell sender, ChareRef source, ChareRef target, int host, Tag<?> tag, int bytes) {
        node.pressure.checkRoom(sender, host, bytes);
        sender.countSent(1, bytes);
        if (node.recorder != null) {
            node.recorder.sent(source, target, tag, bytes);
        }
    }

    /** Tells whether a rollback could repeat a send whose receiver stays as it is. A call needs its reply again. */
    private boolean mayEcho(Cell sender, Id target, @Nullable Object value) {
        return sender.ref.id().isStepped()
                && !target.isStepped()
                && node.stepping.savesCheckpoints()
                && !(value instanceof EntryServer.Request call && call.ticket() != Replies.NO_TICKET);
    }

    private void emit(Cell sender, boolean mayEcho, Id target, int host, byte[][] packet) {
        if (!mayEcho) {
            node.peers.send(host, packet);
            return;
        }
        Id array = sender.ref.id();
        Stint stint = node.stepping.station(array).stint();
        // With no stint the member is being stopped, and its step will be taken again or never.
        if (stint != null) {
            node.peers.tell(
                    host,
                    new Echoes.Marked(
                            array, stint.nextMark(sender.ref.index(), packet[1]), node.index, target, packet));
        }
    }

    private static ChareRef placed(ChareRef member, CollectionRef where) {
        return where.at(member.index()).inContext(member.context());
    }

    /** The value is encoded, since the member may be on any node by the time that the gate lets it through. */
    private void sendThroughGate(Cell sender, ChareRef source, ChareRef target, Tag<?> tag, @Nullable Object value) {
        Gate gate = node.stepping.station(target.id()).gate;
        node.pressure.awaitReceiver(sender, target);
        node.pressure.awaitGate(sender, gate, target.id());
        byte[] encoded = admit(sender, source, target, gate.nodeOf(target), tag, value);
        int lookFor = sender.takeLook() ? node.index : NO_LOOK;
        gate.post(letter(
                sender, target.id(), encoded, where -> forward(source, placed(target, where), tag, encoded, lookFor)));
    }

    private Gate.Letter letter(Cell sender, Id array, byte[] value, Consumer<CollectionRef> delivery) {
        Id owner = sender.branch.owner;
        boolean isKept = node.stepping.savesCheckpoints() && !array.equals(owner);
        int bytes = Envelope.OVERHEAD_BYTES + value.length;
        if (isKept) {
            node.pressure.checkKept(array, node.stepping.station(array).gate.keptBytes() + bytes);
        }
        return new Gate.Letter(delivery, bytes, isKept, owner != null);
    }

    private void awaitLink(Cell sender, int host) {
        if (host != node.index) {
            node.peers.awaitRoom(sender, host);
        }
    }

    private void forward(ChareRef source, ChareRef target, Tag<?> tag, byte[] encoded, int lookFor) {
        if (target.node() == node.index) {
            deliver(
                    target.id(),
                    target.index(),
                    new Envelope(target.context(), source, tag, node.codec.wrap(encoded), encoded.length),
                    lookFor);
        } else {
            node.peers.send(target.node(), Packets.message(source, target, tag, encoded));
        }
    }

    /** Copies a value now, and returns what sends it, any number of times, from any thread and without waiting. */
    Runnable prepare(Cell sender, ChareRef source, ChareRef target, Tag<?> tag, @Nullable Object value) {
        requireNonNull(tag, "tag");
        Runnable send = prepareUnrecorded(sender, source, target, tag, value);
        Recorder recorder = node.recorder;
        if (recorder == null) {
            return send;
        }
        long bytes = Codec.sizeOf(node.codec.pack(value));
        return () -> {
            recorder.sent(source, target, tag, bytes);
            send.run();
        };
    }

    private Runnable prepareUnrecorded(
            Cell sender, ChareRef source, ChareRef target, Tag<?> tag, @Nullable Object value) {
        if (target.id().isStepped()) {
            byte[] encoded = node.codec.encode(value);
            Gate gate = node.stepping.station(target.id()).gate;
            Gate.Letter letter = letter(
                    sender,
                    target.id(),
                    encoded,
                    where -> forward(source, placed(target, where), tag, encoded, NO_LOOK));
            return () -> gate.post(letter);
        }
        if (target.node() != node.index) {
            byte[][] packet = Packets.message(source, target, tag, node.codec.encode(value));
            return () -> node.peers.send(target.node(), packet);
        }
        Object packed = node.codec.packForMany(value);
        return () -> deliver(
                target.id(),
                target.index(),
                new Envelope(target.context(), source, tag, packed, Codec.bytesOf(packed)),
                NO_LOOK);
    }

    void sendAll(
            Cell sender, ChareRef source, CollectionRef address, long context, Tag<?> tag, @Nullable Object value) {
        requireNonNull(tag, "tag");
        node.pressure.awaitReceivers(sender, address);
        Gate gate = address.id().isStepped() ? node.stepping.station(address.id()).gate : null;
        if (gate != null) {
            node.pressure.awaitGate(sender, gate, address.id());
        }
        CollectionRef target = gate == null ? address : gate.placed(address);
        int[] hosts = target.roster().nodes();
        boolean mayEcho = mayEcho(sender, address.id(), value);
        boolean staysHere = gate == null && !mayEcho && hosts.length == 1 && hosts[0] == node.index;
        // All that can throw comes before the first delivery.
        for (int host : hosts) {
            awaitLink(sender, host);
        }
        byte[] encoded = staysHere ? null : node.codec.encode(value);
        Object packed = encoded == null ? node.codec.packForMany(value) : node.codec.wrap(encoded);
        for (int rank = 0; rank < hosts.length; rank++) {
            node.pressure.checkRoom(
                    sender, hosts[rank], bytesToAll(packed, target.roster().count(rank)));
        }
        sender.countSent(target.size(), Codec.bytesOf(packed));
        for (int index = 0; node.recorder != null && index < target.size(); index++) {
            node.recorder.sent(source, target.at(index).inContext(context), tag, Codec.sizeOf(packed));
        }
        int lookFor = sender.takeLook() ? node.index : NO_LOOK;
        Consumer<CollectionRef> fanOut = members -> {
            for (int rank = 0; rank < members.roster().ranks(); rank++) {
                int host = members.roster().node(rank);
                if (host == node.index && !mayEcho) {
                    deliverToAll(
                            new Fan(members.cohort(rank), members.roster().count(rank), context),
                            source,
                            tag,
                            packed,
                            lookFor);
                } else {
                    emit(
                            sender,
                            mayEcho,
                            members.id(),
                            host,
                            Packets.messageToAll(source, members, context, rank, tag, requireNonNull(encoded)));
                }
            }
        };
        if (gate == null) {
            fanOut.accept(target);
        } else {
            gate.post(letter(
                    sender, address.id(), requireNonNull(encoded), where -> fanOut.accept(address.placedAs(where))));
        }
    }

    private static int bytesToAll(@Nullable Object packed, int members) {
        return Math.clamp(Codec.bytesOf(packed) + (long) members * Envelope.OVERHEAD_BYTES, 0, Integer.MAX_VALUE);
    }

    /** The {@code members} receivers that one {@code sendAll} has on this node. */
    record Fan(Cohort cohort, int members, long context) {}

    void arrive(int peer, Id target, int index, Envelope envelope) {
        deliver(target, index, envelope, lookFor(peer, envelope.bytes()));
    }

    void arrive(int peer, Fan fan, ChareRef source, Tag<?> tag, Object packed) {
        deliverToAll(fan, source, tag, packed, lookFor(peer, bytesToAll(packed, fan.members)));
    }

    private int lookFor(int peer, int bytes) {
        bytesSinceLook[peer] += bytes;
        if (bytesSinceLook[peer] < Pressure.BYTES_PER_LOOK) {
            return NO_LOOK;
        }
        bytesSinceLook[peer] = 0;
        return peer;
    }

    /** {@code lookFor} is the sender's node if it is time to look at the pressure, and else {@link #NO_LOOK}. */
    private void deliver(Id target, int index, Envelope envelope, int lookFor) {
        Branch found = node.directory.find(target);
        if (found != null) {
            deliver(found.cell(index), envelope, lookFor);
        } else if (!node.directory.ifLive(target, branch -> deliver(branch.cell(index), envelope, NO_LOOK))) {
            dropped.increment();
        }
    }

    private void deliverToAll(Fan fan, ChareRef source, Tag<?> tag, @Nullable Object packed, int lookFor) {
        int[] indices = fan.cohort.indices();
        // The members share one snapshot.
        int bytesEach = Codec.bytesOf(packed) / fan.members;
        Consumer<Branch> fanOut = branch -> {
            for (int slot = 0; slot < fan.members; slot++) {
                Cell receiver = indices == null ? branch.cellInSlot(slot) : branch.cell(indices[slot]);
                deliver(receiver, new Envelope(fan.context, source, tag, packed, bytesEach), lookFor);
            }
        };
        if (!node.directory.ifLive(fan.cohort.id(), fanOut)) {
            dropped.add(fan.members);
        }
    }

    private void deliver(@Nullable Cell receiver, Envelope envelope, int lookFor) {
        if (receiver == null || !receiver.mailbox.deliver(envelope)) {
            dropped.increment();
        } else if (lookFor != NO_LOOK) {
            node.pressure.look(receiver, lookFor);
        }
    }

    /** Counts the messages that came to this node for a chare that had ended. */
    long dropped() {
        return dropped.sum();
    }
}
