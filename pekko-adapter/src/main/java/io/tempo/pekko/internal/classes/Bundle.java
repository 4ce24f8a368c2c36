package io.tempo.pekko.internal.classes;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * What node 0 has found for a {@link Fetch}.
 *
 * @param problem why node 0 could not look, or empty
 */
record Bundle(List<Entry> entries, String problem) {
    @SuppressWarnings("ArrayRecordComponent") // Nobody compares entries or changes one.
    record Entry(String name, byte[] content) {}

    byte[] encode() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new FastGzip(bytes)))) {
            out.writeUTF(problem);
            out.writeInt(entries.size());
            for (Entry entry : entries) {
                out.writeUTF(entry.name);
                out.writeInt(entry.content.length);
                out.write(entry.content);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** The checksum of the whole fails if a resource has changed between two pages. */
    static Bundle decode(byte[] encoded) throws IOException {
        byte[] plain;
        try (GZIPInputStream in = new GZIPInputStream(new ByteArrayInputStream(encoded))) {
            plain = in.readAllBytes();
        }
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(plain));
        String problem = in.readUTF();
        List<Entry> entries = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            entries.add(new Entry(in.readUTF(), in.readNBytes(in.readInt())));
        }
        return new Bundle(entries, problem);
    }

    private static final class FastGzip extends GZIPOutputStream {
        FastGzip(ByteArrayOutputStream bytes) throws IOException {
            super(bytes, 8 << 10);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
