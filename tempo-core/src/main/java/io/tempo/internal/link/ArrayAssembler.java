package io.tempo.internal.link;

import io.tempo.internal.bulk.ArrayPool;
import io.tempo.internal.bulk.IncomingArray;
import io.tempo.internal.bulk.Shape;
import io.tempo.internal.heap.Headroom;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Rebuilds the packets of the peer's {@link OutgoingArray}s from their chunks, which it gets in order. */
final class ArrayAssembler {
    private static final byte[][] NO_PARTS = {};

    private final PacketSink sink;
    private final ArrayPool pool;
    private final Headroom headroom;

    /** By number: the packets of which some chunks have come. */
    private final Map<Integer, Arrival> unfinished = new ConcurrentHashMap<>();

    private volatile boolean isClosed;

    private static final class Arrival {
        final ByteArrayOutputStream head;
        byte[][] parts = NO_PARTS;

        /** Null until the whole head has come. */
        volatile @Nullable IncomingArray array;

        int elementsLeft;

        Arrival(int headBytes) {
            head = new ByteArrayOutputStream(headBytes);
        }

        void drop() {
            IncomingArray begun = array;
            if (begun != null) {
                begun.drop();
            }
        }
    }

    ArrayAssembler(PacketSink sink, ArrayPool pool, Headroom headroom) {
        this.sink = sink;
        this.pool = pool;
        this.headroom = headroom;
    }

    /** Takes a chunk, which is the buffer's remaining bytes. */
    void take(ByteBuffer chunk) {
        int number = chunk.getInt();
        byte flags = chunk.get();
        byte[] head = new byte[chunk.getInt()];
        chunk.get(head);
        Arrival known = unfinished.isEmpty() ? null : unfinished.get(number);
        Arrival arrival = known != null ? known : new Arrival(flags == OutgoingArray.ENDS_HEAD ? 0 : head.length);
        if (flags == OutgoingArray.WITHDRAWN) {
            unfinished.remove(number);
            arrival.drop();
            return;
        }
        if (flags == OutgoingArray.ENDS_HEAD && known == null) {
            begin(arrival, head);
        } else if (head.length > 0) {
            arrival.head.writeBytes(head);
            if (flags == OutgoingArray.ENDS_HEAD) {
                begin(arrival, arrival.head.toByteArray());
            }
        }
        try {
            advance(number, arrival, known != null, chunk);
        } catch (RuntimeException | Error linkFails) {
            arrival.drop();
            throw linkFails;
        }
    }

    private void begin(Arrival arrival, byte[] head) {
        ByteBuffer fields = ByteBuffer.wrap(head);
        Shape shape = Shape.decode(fields);
        arrival.parts = new byte[fields.getInt()][];
        for (int part = 0; part < arrival.parts.length; part++) {
            arrival.parts[part] = new byte[fields.getInt()];
            fields.get(arrival.parts[part]);
        }
        arrival.elementsLeft = shape.length();
        arrival.array = new IncomingArray(shape, pool);
    }

    private void advance(int number, Arrival arrival, boolean isKnown, ByteBuffer elements) {
        IncomingArray array = arrival.array;
        if (array != null) {
            int count = elements.remaining() / array.shape().kind().elementBytes();
            write(arrival.parts, array, elements, count);
            arrival.elementsLeft -= count;
        }
        if (array != null && arrival.elementsLeft == 0) {
            if (isKnown) {
                unfinished.remove(number);
            }
            deliver(arrival.parts, array);
            return;
        }
        if (!isKnown) {
            unfinished.put(number, arrival);
        }
        // Closing sets the flag and then drops what is unfinished. So either it finds this packet, or this check does.
        if (isClosed) {
            arrival.drop();
        }
    }

    /** When the heap is full, a short array waits for room, and a long one is dropped. */
    private void write(byte[][] parts, IncomingArray array, ByteBuffer elements, int count) {
        int start = elements.position();
        for (int attempt = 1; ; attempt++) {
            try {
                if (array.canClaim()) {
                    sink.offer(parts, array);
                }
                array.write(elements.position(start), count);
                return;
            } catch (OutOfMemoryError e) {
                if (array.canClaim() && array.shape().bytes() > Oversized.SHORT_BYTES) {
                    array.drop();
                } else if (!headroom.awaitRoom(attempt)) {
                    throw e;
                }
            }
        }
    }

    private void deliver(byte[][] parts, IncomingArray array) {
        Object value = array.finish();
        if (value == null) {
            sink.takeOversized(parts, array.shape().bytes());
        } else {
            sink.take(parts, value);
        }
    }

    /** Gives the arrays that unfinished packets have claimed back to their receivers. Any thread may call it. */
    void close() {
        isClosed = true;
        unfinished.values().forEach(Arrival::drop);
        unfinished.clear();
    }
}
