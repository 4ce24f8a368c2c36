package io.tempo.internal.checkpoint;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Placement;
import io.tempo.internal.codec.StreamCodec;
import io.tempo.internal.shared.handle.SharedRef;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The stored form of tags and proxies. A proxy of the main chare or of a stepped array is stored without its job's
 * number, so it works in the job that reads it. When a later job reads any other proxy of the writing job, the proxy
 * names a chare that has ended. The handle of a shared value also works in the job that reads it.
 *
 * @param holdsKeyedArrays whether the reader has the keyed arrays too, so that their proxies work there
 * @param keyedIds gives the id that the reader has for such an array or its element
 * @param handlesWritten collects this job's handles
 */
record AddressForm(int job, boolean holdsKeyedArrays, UnaryOperator<Id> keyedIds, Set<SharedRef> handlesWritten)
        implements StreamCodec.Form {
    private static final byte BLOCKS = 0;
    private static final byte ROUND_ROBIN = 1;
    private static final byte RUNS = 2;

    // Which job the following id belongs to. All but OF_READER are followed by the job's number.
    private static final byte OF_WRITER = 0;
    private static final byte OF_READER = 1;
    private static final byte OF_UNRELATED_JOB = 2;

    /** The three kinds of collection share one layout, so their order does not matter. */
    @Override
    public List<Class<?>> types() {
        List<Class<?>> types = new ArrayList<>(List.of(Tag.class, ChareRef.class));
        types.addAll(Arrays.asList(CollectionRef.class.getPermittedSubclasses()));
        types.add(SharedRef.class);
        return types;
    }

    @Override
    public void write(Object value, DataOutput out) throws IOException {
        if (value instanceof Tag<?> tag) {
            out.writeUTF(tag.name());
            out.writeBoolean(tag.key().isPresent());
            out.writeLong(tag.key().orElse(0));
        } else if (value instanceof SharedRef handle) {
            writeHandle(handle, out);
        } else if (value instanceof ChareRef chare) {
            writeId(chare.id(), out);
            out.writeInt(chare.index());
            out.writeLong(chare.context());
            out.writeInt(chare.node());
        } else {
            CollectionRef collection = (CollectionRef) value;
            writeId(collection.id(), out);
            writePlacement(collection.placement(), out);
            out.writeLong(collection.context());
            if (collection.context() != ChareRef.OWN_CONTEXT) {
                writeInts(
                        IntStream.range(0, collection.size())
                                .map(index -> collection.at(index).index())
                                .toArray(),
                        out);
            }
        }
    }

    @Override
    public Object read(Class<?> type, DataInput in) throws IOException {
        if (type == Tag.class) {
            Tag<?> tag = Tag.of(in.readUTF());
            boolean isKeyed = in.readBoolean();
            long key = in.readLong();
            return isKeyed ? tag.at(key) : tag;
        }
        if (type == SharedRef.class) {
            return new SharedRef(
                    in.readByte() == OF_READER ? job : in.readInt(), in.readInt(), in.readInt(), in.readLong());
        }
        Id id = readId(in);
        if (type == ChareRef.class) {
            ChareRef chare = new ChareRef(id, in.readInt(), in.readLong(), in.readInt());
            // Route to node 0, since this job may not have the node that the chare was on.
            return id.isOfEarlierJob() ? new ChareRef(id, chare.index(), chare.context(), 0) : chare;
        }
        Placement stored = readPlacement(in);
        Placement placement = id.isOfEarlierJob() ? new Placement.Blocks(stored.size(), 1) : stored;
        long context = in.readLong();
        return context == ChareRef.OWN_CONTEXT
                ? CollectionRef.of(id, placement)
                : CollectionRef.ofSplit(id, placement, context, readInts(in));
    }

    private void writeHandle(SharedRef handle, DataOutput out) throws IOException {
        if (handle.job == job) {
            handlesWritten.add(handle);
            out.writeByte(OF_READER);
        } else {
            out.writeByte(OF_UNRELATED_JOB);
            out.writeInt(handle.job);
        }
        out.writeInt(handle.firstJob);
        out.writeInt(handle.node);
        out.writeLong(handle.number);
    }

    private void writeId(Id id, DataOutput out) throws IOException {
        boolean outlivesJob = id.isStepped()
                || id.kind() == Id.Kind.MAIN
                || id.isOfEarlierJob()
                || (holdsKeyedArrays && id.kind().isKeyed());
        byte whose = id.job() != job ? OF_UNRELATED_JOB : outlivesJob ? OF_READER : OF_WRITER;
        out.writeByte(whose);
        if (whose != OF_READER) {
            out.writeInt(id.job());
        }
        out.writeInt(id.creator());
        out.writeLong(id.counter());
        out.writeUTF(id.kind().name());
        if (id.kind() == Id.Kind.ELEMENT) {
            // The name holds the key, which can be longer than writeUTF allows.
            writeInts(id.name().chars().toArray(), out);
        } else {
            out.writeUTF(id.name());
        }
    }

    private Id readId(DataInput in) throws IOException {
        byte whose = in.readByte();
        int ownJob = whose == OF_READER ? job : in.readInt();
        int creator = in.readInt();
        long counter = in.readLong();
        Id.Kind kind = Id.Kind.valueOf(in.readUTF());
        Id id = new Id(ownJob, creator, counter, kind, kind == Id.Kind.ELEMENT ? readLongText(in) : in.readUTF());
        if (whose == OF_READER && kind.isKeyed() && !id.isOfEarlierJob()) {
            return keyedIds.apply(id);
        }
        return whose == OF_WRITER && id.job() != job ? id.inLaterJob(job) : id;
    }

    private static String readLongText(DataInput in) throws IOException {
        int[] chars = readInts(in);
        return new String(chars, 0, chars.length);
    }

    private static void writePlacement(Placement placement, DataOutput out) throws IOException {
        out.writeInt(placement.size());
        switch (placement) {
            case Placement.Blocks blocks -> {
                out.writeByte(BLOCKS);
                out.writeInt(blocks.nodes());
            }
            case Placement.RoundRobin dealt -> {
                out.writeByte(ROUND_ROBIN);
                out.writeInt(dealt.nodes());
            }
            case Placement.Runs runs -> {
                out.writeByte(RUNS);
                writeInts(runs.starts(), out);
                writeInts(runs.nodes(), out);
            }
        }
    }

    private static Placement readPlacement(DataInput in) throws IOException {
        int size = in.readInt();
        return switch (in.readByte()) {
            case BLOCKS -> new Placement.Blocks(size, in.readInt());
            case ROUND_ROBIN -> new Placement.RoundRobin(size, in.readInt());
            default -> new Placement.Runs(size, readInts(in), readInts(in));
        };
    }

    private static void writeInts(int[] numbers, DataOutput out) throws IOException {
        out.writeInt(numbers.length);
        for (int number : numbers) {
            out.writeInt(number);
        }
    }

    private static int[] readInts(DataInput in) throws IOException {
        int[] numbers = new int[in.readInt()];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = in.readInt();
        }
        return numbers;
    }
}
