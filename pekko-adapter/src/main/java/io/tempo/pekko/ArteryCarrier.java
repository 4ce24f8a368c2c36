package io.tempo.pekko;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import org.apache.pekko.actor.ActorRef;

/** Carries each frame as a message to an actor, behind a pass that proves the secret, and the sender's index. */
final class ArteryCarrier implements Carrier {
    private static final String ACTOR = "frames";
    private static final int PASS_BYTES = 16;
    private static final int HEADER_BYTES = PASS_BYTES + Integer.BYTES;

    private final PekkoNode pekko;
    private final Inbound inbound;
    private final byte[] header = new byte[HEADER_BYTES];
    private List<ActorRef> peers = List.of();

    ArteryCarrier(PekkoNode pekko, Inbound inbound) {
        this.pekko = pekko;
        this.inbound = inbound;
    }

    @Override
    public int dataPort() {
        return 0;
    }

    @Override
    public void admit(int self, Secret jobSecret) {
        byte[] pass = Arrays.copyOf(jobSecret.derive("frame pass"), PASS_BYTES);
        ByteBuffer.wrap(header).put(pass).putInt(self);
        pekko.receive(ACTOR, message -> {
            if (message.length >= HEADER_BYTES && MessageDigest.isEqual(pass, Arrays.copyOf(message, PASS_BYTES))) {
                int sender = ByteBuffer.wrap(message).getInt(PASS_BYTES);
                inbound.onFrame(sender, Arrays.copyOfRange(message, HEADER_BYTES, message.length));
            }
        });
    }

    @Override
    public void start(List<Endpoint> roster) {
        peers = roster.stream().map(node -> pekko.actorAt(node, ACTOR)).toList();
    }

    @Override
    public int maxFrameBytes() {
        return pekko.maxMessageBytes - HEADER_BYTES;
    }

    @Override
    public void send(int node, byte[] frame) {
        byte[] message = Arrays.copyOf(header, HEADER_BYTES + frame.length);
        System.arraycopy(frame, 0, message, HEADER_BYTES, frame.length);
        peers.get(node).tell(message, ActorRef.noSender());
    }

    @Override
    public boolean poll() {
        return false;
    }

    /** The actor ends with the ActorSystem, which also flushes what was sent. */
    @Override
    public void close() {
        peers = peers.stream().map(peer -> pekko.system.deadLetters()).toList();
    }
}
