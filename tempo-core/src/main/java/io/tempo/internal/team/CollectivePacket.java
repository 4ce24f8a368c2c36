package io.tempo.internal.team;

import io.tempo.internal.address.Id;
import io.tempo.internal.cluster.PacketHeader;
import io.tempo.internal.cluster.PacketType;
import io.tempo.internal.collective.base.Call;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The packet of one step of a collective call. Its header describes the call, so that the receiver can detect a
 * mismatch.
 */
record CollectivePacket(Id collection, long context, long callNumber, CollectiveMessage.Step step) {
    byte[][] encode() {
        Call call = step.call();
        ByteBuffer header = PacketHeader.begin(
                PacketType.COLLECTIVE_STEP,
                call.kind().length() + call.operator().length() + call.type().length());
        PacketHeader.putId(header, collection);
        header.putLong(context).putLong(callNumber).putInt(step.rank()).putInt(step.number());
        PacketHeader.putText(header, call.kind());
        header.putInt(call.root());
        PacketHeader.putText(header, call.operator());
        PacketHeader.putText(header, call.type());
        header.putInt(call.length())
                .putInt(step.lastArrival().index())
                .putLong(step.lastArrival().atNanos());
        byte[][] parts = new byte[1 + step.parts().length][];
        parts[0] = PacketHeader.finish(header);
        System.arraycopy(step.parts(), 0, parts, 1, step.parts().length);
        return parts;
    }

    static CollectivePacket decode(byte[][] parts, int job) {
        ByteBuffer header = PacketHeader.open(parts);
        Id collection = PacketHeader.getId(header, job);
        long context = header.getLong();
        long callNumber = header.getLong();
        int rank = header.getInt();
        int number = header.getInt();
        Call call = new Call(
                PacketHeader.getText(header),
                header.getInt(),
                PacketHeader.getText(header),
                PacketHeader.getText(header),
                header.getInt());
        LastArrival last = new LastArrival(header.getInt(), header.getLong());
        return new CollectivePacket(
                collection,
                context,
                callNumber,
                new CollectiveMessage.Step(rank, number, call, last, Arrays.copyOfRange(parts, 1, parts.length)));
    }
}
