package io.tempo.internal.checkpoint;

import io.tempo.internal.codec.ClassSchema;
import io.tempo.internal.codec.value.Fingerprint;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * One node's file in a checkpoint: its members' records, and then an index of them.
 *
 * @param first the lowest index of its members
 * @param last the highest
 * @param checksum the CRC-32C of the index, which holds those of the records
 */
public record Part(String file, int members, int first, int last, long bytes, long checksum) {
    static final Pattern NAME = Pattern.compile("part-\\d+|shared-(\\d{1,9})-\\d+");

    /** A member's index, where its record ends, and the record's checksum. */
    private static final int ENTRY_BYTES = Integer.BYTES + Long.BYTES + Integer.BYTES;

    private static final int BUFFER_BYTES = 64 << 10;

    /** A part, and the classes of the objects in it. */
    public record Written(Part part, List<ClassSchema> schemas) {}

    /**
     * Writes and syncs the members with these indices, which are sorted. {@code bySlot} takes a position in
     * {@code indices}.
     */
    public static Written write(
            Path folder, int[] indices, IntFunction<SavedMember> bySlot, MemberCodec codec, Disk disk)
            throws IOException {
        return write(folder, nameOf(indices[0]), indices, bySlot, codec, disk);
    }

    /** As {@link #write(Path, int[], IntFunction, MemberCodec, Disk)}, under the given name. */
    public static Written write(
            Path folder, String name, int[] indices, IntFunction<SavedMember> bySlot, MemberCodec codec, Disk disk)
            throws IOException {
        try (FileChannel file =
                FileChannel.open(folder.resolve(name), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            OutputStream buffered = new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES);
            ChecksumOutput records = new ChecksumOutput(buffered);
            ByteBuffer index = ByteBuffer.allocate(Math.multiplyExact(ENTRY_BYTES, indices.length));
            for (int slot = 0; slot < indices.length; slot++) {
                long start = records.bytes;
                records.checksum.reset();
                codec.write(bySlot.apply(slot), records);
                index.putInt(indices[slot]).putLong(records.bytes).putInt((int) records.checksum.getValue());
                disk.moved(records.bytes - start);
            }
            records.checksum.reset();
            records.write(index.array());
            buffered.flush();
            disk.sync(file);
            return new Written(
                    new Part(
                            name,
                            indices.length,
                            indices[0],
                            indices[indices.length - 1],
                            records.bytes,
                            records.checksum.getValue()),
                    codec.schemas());
        }
    }

    /** Names a part whose records are shared values, and not members. A node may write one in each round. */
    public static String nameOfSharedValues(int node, int round) {
        return "shared-" + node + "-" + round;
    }

    /** Returns the node that wrote this part if it holds shared values, and otherwise nothing. */
    public OptionalInt writerOfSharedValues() {
        Matcher name = NAME.matcher(file);
        return name.matches() && name.group(1) != null
                ? OptionalInt.of(Integer.parseInt(name.group(1)))
                : OptionalInt.empty();
    }

    private static String nameOf(int firstMember) {
        return "part-" + firstMember;
    }

    /** Describes a part that has just been written, from the index at its end. */
    public static Part find(Path folder, int first, int members, Disk disk) throws IOException {
        try (FileChannel file = FileChannel.open(folder.resolve(nameOf(first)))) {
            long bytes = file.size();
            long indexStart = bytes - (long) ENTRY_BYTES * members;
            if (indexStart < 0) {
                throw new IOException(nameOf(first) + " has only " + bytes + " bytes");
            }
            byte[] index = new RegionInput(file, indexStart, bytes).readAllBytes();
            CRC32C checksum = new CRC32C();
            checksum.update(index);
            disk.moved(index.length);
            int last = ByteBuffer.wrap(index).getInt(index.length - ENTRY_BYTES);
            return new Part(nameOf(first), members, first, last, bytes, checksum.getValue());
        }
    }

    /** Returns a hash of this description. The sum over several parts stands for all of them. */
    public long digest() {
        return Fingerprint.mix(Fingerprint.mix(first, bytes), checksum);
    }

    /** Counts the bytes and computes their checksum. It ignores flushes, so that small members share one write. */
    private static final class ChecksumOutput extends OutputStream {
        final CRC32C checksum = new CRC32C();
        private final OutputStream out;
        long bytes;

        ChecksumOutput(OutputStream out) {
            this.out = out;
        }

        @Override
        public void write(int oneByte) throws IOException {
            write(new byte[] {(byte) oneByte});
        }

        @Override
        public void write(byte[] source, int from, int count) throws IOException {
            checksum.update(source, from, count);
            bytes += count;
            out.write(source, from, count);
        }
    }

    /** Throws unless this node sees a checkpoint's folder. */
    public static void checkShared(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new IOException("there is no " + folder + ". All nodes must share that folder");
        }
    }

    /** Reads those of its members that have one of these indices, which are sorted. */
    public void read(Path folder, int[] indices, MemberCodec codec, Disk disk, BiConsumer<Integer, SavedMember> into)
            throws IOException {
        if (indices.length == 0 || indices[0] > last || indices[indices.length - 1] < first) {
            return;
        }
        scan(
                folder,
                member -> Arrays.binarySearch(indices, member) >= 0,
                disk,
                (member, record) -> into.accept(member, codec.read(record)));
    }

    /** Throws {@link DamageException} unless the whole part is as it was written. */
    public void verify(Path folder, Disk disk) throws IOException {
        scan(folder, member -> true, disk, (member, record) -> {});
    }

    /** As {@link #verify}, and passes on each member's unread messages. It decodes only the members that have any. */
    public void readUnread(
            Path folder, MemberCodec codec, Disk disk, BiConsumer<Integer, List<SavedMember.SavedMessage>> into)
            throws IOException {
        scan(folder, member -> true, disk, (member, record) -> into.accept(member, codec.readUnread(record)));
    }

    /** The index at the end of a part. Its entries are sorted by member. Any thread may use it. */
    public static final class Index {
        private final ByteBuffer entries;

        private Index(byte[] entries) {
            this.entries = ByteBuffer.wrap(entries);
        }

        public boolean has(int member) {
            return slotOf(member) >= 0;
        }

        private int slotOf(int member) {
            int low = 0;
            int high = entries.capacity() / ENTRY_BYTES - 1;
            while (low < high) {
                int middle = (low + high) >>> 1;
                if (member(middle) < member) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            return member(low) == member ? low : -1;
        }

        private int member(int slot) {
            return entries.getInt(slot * ENTRY_BYTES);
        }

        private long start(int slot) {
            return slot == 0 ? 0 : end(slot - 1);
        }

        private long end(int slot) {
            return entries.getLong(slot * ENTRY_BYTES + Integer.BYTES);
        }

        private int checksum(int slot) {
            return entries.getInt(slot * ENTRY_BYTES + Integer.BYTES + Long.BYTES);
        }
    }

    public Index readIndex(Path folder) throws IOException {
        try (FileChannel channel = open(folder)) {
            return readIndex(channel, new byte[BUFFER_BYTES]);
        }
    }

    /** Reads one member that the index {@link Index#has has}. */
    public SavedMember read(Path folder, Index index, int member, MemberCodec codec) throws IOException {
        int slot = index.slotOf(member);
        try (FileChannel channel = open(folder)) {
            byte[] buffer = new byte[Math.clamp(index.end(slot) - index.start(slot), 1, BUFFER_BYTES)];
            return codec.read(verifiedRecord(channel, index, slot, buffer));
        }
    }

    private interface RecordReader {
        void read(int member, InputStream record) throws IOException;
    }

    private void scan(Path folder, IntPredicate isWanted, Disk disk, RecordReader reader) throws IOException {
        try (FileChannel channel = open(folder)) {
            byte[] buffer = new byte[BUFFER_BYTES];
            Index index = readIndex(channel, buffer);
            for (int slot = 0; slot < members; slot++) {
                if (isWanted.test(index.member(slot))) {
                    reader.read(index.member(slot), verifiedRecord(channel, index, slot, buffer));
                    disk.moved(index.end(slot) - index.start(slot));
                }
            }
        }
    }

    private FileChannel open(Path folder) throws IOException {
        try {
            return FileChannel.open(folder.resolve(file));
        } catch (NoSuchFileException e) {
            throw new DamageException(file + " is missing");
        }
    }

    private Index readIndex(FileChannel channel, byte[] buffer) throws IOException {
        if (channel.size() != bytes) {
            throw new DamageException(file + " has " + channel.size() + " bytes, and should have " + bytes);
        }
        long indexStart = bytes - (long) ENTRY_BYTES * members;
        check(new RegionInput(channel, indexStart, bytes), buffer, (int) checksum, "the index");
        return new Index(new RegionInput(channel, indexStart, bytes).readAllBytes());
    }

    /** No byte is decoded before it is known to be right. */
    private InputStream verifiedRecord(FileChannel channel, Index index, int slot, byte[] buffer) throws IOException {
        long start = index.start(slot);
        long end = index.end(slot);
        check(new RegionInput(channel, start, end), buffer, index.checksum(slot), "member " + index.member(slot));
        return new RegionInput(channel, start, end);
    }

    private void check(InputStream region, byte[] buffer, int expected, String what) throws IOException {
        CRC32C found = new CRC32C();
        for (int count = region.read(buffer); count >= 0; count = region.read(buffer)) {
            found.update(buffer, 0, count);
        }
        if ((int) found.getValue() != expected) {
            throw new DamageException(what + " in " + file + " has the wrong checksum");
        }
    }

    private static final class RegionInput extends InputStream {
        private final FileChannel channel;
        private final long end;
        private long at;

        RegionInput(FileChannel channel, long start, long end) {
            this.channel = channel;
            this.at = start;
            this.end = end;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] target, int from, int most) throws IOException {
            int count =
                    at == end ? -1 : channel.read(ByteBuffer.wrap(target, from, (int) Math.min(most, end - at)), at);
            at += Math.max(0, count);
            return count;
        }
    }
}
