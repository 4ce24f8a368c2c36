package io.tempo.internal.cluster;

/** What a packet holds. A packet is a list of byte arrays. The first is its header, and begins with the type's code. */
public enum PacketType {
    CONTROL(0),
    MESSAGE(1),
    MESSAGE_TO_ALL(2),
    COLLECTIVE_STEP(3),
    /** A control message that {@link ControlMessage#isObservation only inspects the job}. */
    OBSERVATION(4);

    final byte code;

    PacketType(int code) {
        this.code = (byte) code;
    }

    public boolean isTypeOf(byte[][] packet) {
        return packet[0][0] == code;
    }
}
