package io.tempo.internal.checkpoint;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/** The file that lists the {@link Cut}s of a job: for each group of arrays that send to each other, newest first. */
public final class CutFile {
    public static final String NAME = "cuts";
    private static final String DRAFT = NAME + ".draft";
    private static final int VERSION = 1;
    private static final long NOT_ENDED = -1;

    private CutFile() {}

    /** Returns no groups if there is no such file. */
    public static List<List<Cut>> read(Path folder) throws IOException {
        if (!Files.exists(folder.resolve(NAME))) {
            return List.of();
        }
        Path file = folder.resolve(isHalfReplaced(folder) ? DRAFT : NAME);
        checkSum(file);
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            int version = in.readInt();
            if (version != VERSION) {
                throw new IOException(file + " has format version " + version
                        + ", and this release of Tempo reads version " + VERSION);
            }
            List<List<Cut>> groups = new ArrayList<>();
            for (int groupsLeft = in.readInt(); groupsLeft > 0; groupsLeft--) {
                List<Cut> cuts = new ArrayList<>();
                for (int cutsLeft = in.readInt(); cutsLeft > 0; cutsLeft--) {
                    cuts.add(readCut(in));
                }
                groups.add(cuts);
            }
            return groups;
        }
    }

    /** Tells whether a job has died in {@link #overwriteWithDraft}. The draft is then in force. */
    private static boolean isHalfReplaced(Path folder) throws IOException {
        return Files.exists(folder.resolve(DRAFT))
                && Files.exists(folder.resolve(NAME))
                && !isIntact(folder.resolve(NAME))
                && isIntact(folder.resolve(DRAFT));
    }

    private static boolean isIntact(Path file) throws IOException {
        try {
            checkSum(file);
            return true;
        } catch (DamageException e) {
            return false;
        }
    }

    /** Runs before any parsing, so that a damaged length cannot cause a huge allocation. */
    private static void checkSum(Path file) throws IOException {
        CRC32C found = new CRC32C();
        try (DataInputStream in = new DataInputStream(
                new CheckedInputStream(new BufferedInputStream(Files.newInputStream(file)), found))) {
            in.skipNBytes(Files.size(file) - Integer.BYTES);
            if ((int) found.getValue() != in.readInt()) {
                throw new DamageException(file + " has the wrong checksum");
            }
        } catch (EOFException e) {
            throw new DamageException(file + " is cut short");
        }
    }

    private static Cut readCut(DataInputStream in) throws IOException {
        SortedMap<Long, Cut.Entry> arrays = new TreeMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            long number = in.readLong();
            long step = in.readLong();
            long count = in.readLong();
            List<byte[]> messages = new ArrayList<>();
            for (int messagesLeft = in.readInt(); messagesLeft > 0; messagesLeft--) {
                messages.add(in.readNBytes(in.readInt()));
            }
            arrays.put(number, new Cut.Entry(step, count == NOT_ENDED ? null : new Cut.End(count, messages)));
        }
        return new Cut(arrays);
    }

    /** Replaces the file, so that a crash leaves the old list or the new. */
    static void write(Path folder, List<List<Cut>> groups, DiskSync sync) throws IOException {
        if (isHalfReplaced(folder)) {
            overwriteWithDraft(folder, sync);
        }
        Path draft = folder.resolve(DRAFT);
        CRC32C checksum = new CRC32C();
        try (DataOutputStream out = new DataOutputStream(
                new CheckedOutputStream(new BufferedOutputStream(Files.newOutputStream(draft)), checksum))) {
            out.writeInt(VERSION);
            out.writeInt(groups.size());
            for (List<Cut> cuts : groups) {
                out.writeInt(cuts.size());
                for (Cut cut : cuts) {
                    writeCut(cut, out);
                }
            }
            out.writeInt((int) checksum.getValue());
        }
        sync.file(draft);
        try {
            Files.move(draft, folder.resolve(NAME), StandardCopyOption.ATOMIC_MOVE);
        } catch (FileSystemException noAtomicRename) {
            overwriteWithDraft(folder, sync);
        }
        sync.folder(folder);
    }

    /** Writes in place, since a missing file would mean that there are no cuts. */
    private static void overwriteWithDraft(Path folder, DiskSync sync) throws IOException {
        sync.folder(folder);
        try (InputStream in = Files.newInputStream(folder.resolve(DRAFT));
                OutputStream out = Files.newOutputStream(folder.resolve(NAME))) {
            in.transferTo(out);
        }
        sync.file(folder.resolve(NAME));
    }

    private static void writeCut(Cut cut, DataOutputStream out) throws IOException {
        out.writeInt(cut.arrays().size());
        for (Map.Entry<Long, Cut.Entry> array : cut.arrays().entrySet()) {
            Cut.End end = array.getValue().end();
            List<byte[]> messages = end == null ? List.of() : end.messages();
            out.writeLong(array.getKey());
            out.writeLong(array.getValue().step());
            out.writeLong(end == null ? NOT_ENDED : end.count());
            out.writeInt(messages.size());
            for (byte[] message : messages) {
                out.writeInt(message.length);
                out.write(message);
            }
        }
    }
}
