package io.tempo.internal.stored;

import static java.util.Objects.requireNonNull;

import io.tempo.Pending;
import io.tempo.Shared;
import io.tempo.TempoException;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ReadyResult;
import io.tempo.internal.checkpoint.MemberCodec;
import io.tempo.internal.checkpoint.SavedMember;
import io.tempo.internal.codec.ClassSchema;
import io.tempo.internal.codec.StripedPool;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * Turns an element's object into the state of its row, and back. docs/checkpoint-format.md has the layout. Any thread may
 * use it, and it throws {@link TempoException} for an object or a row that it cannot take.
 */
final class RowCodec {
    private static final byte FORMAT = 1;
    private static final int HEADER_BYTES = 1 + Integer.BYTES;

    /** A program whose objects hold ever new mixtures of classes must not fill the heap with their schemas. */
    private static final int MOST_CACHED_SCHEMAS = 1024;

    private final NodeContext node;
    private final Id array;
    private final Supplier<List<Id>> liveArrays;
    private final StripedPool<MemberCodec> codecs;
    private final Map<Set<Class<?>>, byte[]> schemasByClasses = new ConcurrentHashMap<>();
    private final Set<ByteBuffer> acceptedSchemas = ConcurrentHashMap.newKeySet();

    @SuppressWarnings("NullAway") // The pool makes its first codec when it is used.
    RowCodec(NodeContext node, Id array, Supplier<List<Id>> liveArrays) {
        this.node = node;
        this.array = array;
        this.liveArrays = liveArrays;
        this.codecs = new StripedPool<>(() -> MemberCodec.forRows(
                node.job(), node.classLoader(), node.settings().maxNestingDepth(), this::inThisJob));
    }

    /** An array's id depends on how many arrays of its name the job has made, so a row finds an array by its name. */
    private Id inThisJob(Id stored) {
        List<Id> named = Stream.concat(Stream.of(array), liveArrays.get().stream())
                .filter(live -> stored.kind() == Id.Kind.KEYED
                        ? stored.name().equals(live.name())
                        : stored.name().startsWith(live.name() + "["))
                .toList();
        if (named.isEmpty() || named.contains(stored.keyedArray())) {
            return stored;
        }
        return new Id(stored.job(), stored.creator(), named.getFirst().counter(), stored.kind(), stored.name());
    }

    byte[] encode(Object object) {
        return codecs.use(codec -> {
            ByteArrayOutputStream record = new ByteArrayOutputStream(256);
            codec.classesMet().clear();
            try {
                codec.write(new SavedMember(object, 0, List.of()), record);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            byte[] schemas = schemasOf(codec);
            ByteBuffer row = ByteBuffer.allocate(HEADER_BYTES + schemas.length + record.size() + Integer.BYTES);
            row.put(FORMAT).putInt(schemas.length).put(schemas).put(record.toByteArray());
            return row.putInt(checksumOf(row.array())).array();
        });
    }

    /** Covers all but the last four bytes, which hold it. */
    private static int checksumOf(byte[] row) {
        CRC32C checksum = new CRC32C();
        checksum.update(row, 0, row.length - Integer.BYTES);
        return (int) checksum.getValue();
    }

    private byte[] schemasOf(MemberCodec codec) {
        byte[] known = schemasByClasses.get(codec.classesMet());
        if (known != null) {
            return known;
        }
        Set<Class<?>> classes = Set.copyOf(codec.classesMet());
        classes.forEach(RowCodec::checkOutlivesJob);
        // Tempo's own stored classes never change, and would take up most of a small row.
        byte[] schemas = toBytes(codec.schemasOf(classes).stream()
                .filter(schema -> !schema.className().startsWith("io.tempo.internal."))
                .toList());
        if (schemasByClasses.size() < MOST_CACHED_SCHEMAS) {
            schemasByClasses.put(classes, schemas);
        }
        return schemas;
    }

    private static void checkOutlivesJob(Class<?> type) {
        if (Shared.class.isAssignableFrom(type)) {
            throw new TempoException(
                    "It holds the handle of a shared value, which ends with its job. Keep the handle in"
                            + " a transient field, or keep the value itself.");
        }
        if (Pending.class.isAssignableFrom(type) && type != ReadyResult.class) {
            throw new TempoException(
                    "It holds a Pending, which ends with its job. Keep it in a transient field, or keep its result.");
        }
    }

    private static byte[] toBytes(List<ClassSchema> schemas) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            for (ClassSchema schema : schemas) {
                out.writeUTF(schema.className());
                writeTexts(schema.parts(), out);
                writeTexts(requireNonNull(schema.fields()), out);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static void writeTexts(List<String> texts, DataOutputStream out) throws IOException {
        out.writeShort(texts.size());
        for (String text : texts) {
            out.writeUTF(text);
        }
    }

    private static List<String> readTexts(DataInputStream in) throws IOException {
        List<String> texts = new ArrayList<>();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            texts.add(in.readUTF());
        }
        return texts;
    }

    Object decode(byte[] row) {
        int end = row.length - Integer.BYTES;
        if (end < HEADER_BYTES || ByteBuffer.wrap(row).getInt(end) != checksumOf(row)) {
            throw new TempoException("it is damaged, since its checksum does not match");
        }
        if (row[0] != FORMAT) {
            throw new TempoException("it has the format " + row[0] + ", which only a later release of Tempo can read");
        }
        int start = HEADER_BYTES + ByteBuffer.wrap(row).getInt(1);
        checkSchemas(Arrays.copyOfRange(row, HEADER_BYTES, start));
        return codecs.use(codec -> {
            try {
                return requireNonNull(codec.read(new ByteArrayInputStream(row, start, end - start))
                        .state());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private void checkSchemas(byte[] schemas) {
        if (acceptedSchemas.contains(ByteBuffer.wrap(schemas))) {
            return;
        }
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(schemas))) {
            while (in.available() > 0) {
                Optional<String> change =
                        new ClassSchema(in.readUTF(), readTexts(in), readTexts(in)).incompatibility(node.classLoader());
                if (change.isPresent()) {
                    throw new TempoException(change.get());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (acceptedSchemas.size() < MOST_CACHED_SCHEMAS) {
            acceptedSchemas.add(ByteBuffer.wrap(schemas));
        }
    }
}
