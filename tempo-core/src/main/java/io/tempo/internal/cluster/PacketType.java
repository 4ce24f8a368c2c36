package io.tempo.internal.cluster;

import io.tempo.TempoException;

/** What a packet holds. A packet is a list of byte arrays. The first is its header, and begins with the type's code. */
public enum PacketType {
    CONTROL(0),
    MESSAGE(1),
    MESSAGE_TO_ALL(2),
    COLLECTIVE_STEP(3),
    ELEMENT_CALL(4),
    REPLY(5),

    /** A control message that {@link ControlMessage#isObservation only inspects the job}. */
    OBSERVATION(6),

    /** A control message that {@link ControlMessage#isUrgent waits for no multicast}. */
    URGENT(7),

    /** A {@link RelayPacket}, which holds a packet of one of the types above. */
    RELAY(8),

    /** Says that a subtree has delivered a {@link RelayPacket}. */
    CONFIRMATION(9),

    /** Says where the multicasts belong among the direct packets. See {@link SendOrder}. */
    FENCE(10);

    private static final PacketType[] BY_CODE = values();

    final byte code;

    PacketType(int code) {
        this.code = (byte) code;
    }

    static PacketType of(byte[][] packet) {
        byte code = packet[0][0];
        if (code < 0 || code >= BY_CODE.length) {
            throw new TempoException("A packet has the unknown type " + code + ".");
        }
        return BY_CODE[code];
    }

    public boolean isTypeOf(byte[][] packet) {
        return packet[0][0] == code;
    }

    /** Tells whether deadlock detection counts such a packet as in flight, from its origin to its target. */
    boolean isCounted() {
        return this == URGENT || waitsAtFences();
    }

    /** Tells whether such a packet, if it is sent directly, stays behind the earlier multicasts of its sender. */
    boolean waitsAtFences() {
        return code < OBSERVATION.code;
    }
}
