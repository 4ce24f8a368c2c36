package io.tempo.internal.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigSyntax;
import com.typesafe.config.ConfigValueFactory;
import io.tempo.TempoException;
import io.tempo.internal.codec.ClassSchema;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32C;

/** The file that describes a checkpoint and lists its parts. It is JSON, followed by a line with its checksum. */
public record Manifest(Subject subject, long step, List<Part> parts, List<ClassSchema> schemas) {
    static final String FILE = "manifest";

    private static final int VERSION = 2;
    private static final int OLDEST_VERSION = 1;
    private static final int INDEX_BYTES_PER_MEMBER = 16;
    private static final int CHECKSUM_LINE_BYTES = "crc32c 12345678\n".length();

    /** Longer inputs are stored as their start and a hash, so that the manifest stays small. */
    private static final int MAX_INPUTS_CHARS = 4096;

    /** Parsing takes many times the file's size, so a file above {@code heap / HEAP_SHARE} is not parsed. */
    private static final int HEAP_SHARE = 16;

    /**
     * Identifies the array that was saved. Only an array with the same values can resume from the checkpoint,
     * except that a resize function allows other {@code members}.
     *
     * @param program the class that holds the code of the step
     */
    public record Subject(String program, String array, String inputs, int members) {
        Optional<String> incompatibility(Subject wanted) {
            if (!program.equals(wanted.program)) {
                return Optional.of("it is from the program " + program + ", and this is " + wanted.program);
            }
            if (!array.equals(wanted.array)) {
                return Optional.of(
                        "it is of an array named \"" + array + "\", and this one is named \"" + wanted.array + "\"");
            }
            return shorten(inputs).equals(shorten(wanted.inputs))
                    ? Optional.empty()
                    : Optional.of("it is for \"" + shorten(inputs) + "\", and this run is for \""
                            + shorten(wanted.inputs) + "\"");
        }
    }

    private static String shorten(String inputs) {
        if (inputs.length() <= MAX_INPUTS_CHARS) {
            return inputs;
        }
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(inputs.getBytes(UTF_8));
            return inputs.substring(0, inputs.offsetByCodePoints(0, 200)) + "... (SHA-256 "
                    + HexFormat.of().formatHex(hash) + ")";
        } catch (NoSuchAlgorithmException everyJdkHasIt) {
            throw new IllegalStateException(everyJdkHasIt);
        }
    }

    /**
     * Returns the reason why an array that takes {@code steps} steps cannot resume from here, or nothing if it can. It
     * does not compare the member counts.
     */
    public Optional<String> incompatibility(Subject wanted, long steps, ClassLoader classLoader) {
        return subject.incompatibility(wanted)
                .or(() -> schemas.stream()
                        .flatMap(schema -> schema.incompatibility(classLoader).stream())
                        .findFirst())
                .or(() -> step <= steps
                        ? Optional.empty()
                        : Optional.of("it is at step " + step + ", and this run ends at step " + steps));
    }

    byte[] toBytes() {
        Map<String, Object> fields = Map.of(
                "version",
                VERSION,
                "program",
                subject.program,
                "array",
                subject.array,
                "inputs",
                shorten(subject.inputs),
                "members",
                subject.members,
                "step",
                step,
                "parts",
                parts.stream()
                        .map(part -> Map.of(
                                "file",
                                part.file(),
                                "members",
                                part.members(),
                                "first",
                                part.first(),
                                "last",
                                part.last(),
                                "bytes",
                                part.bytes(),
                                "crc32c",
                                part.checksum()))
                        .toList(),
                "classes",
                schemas.stream()
                        .map(schema -> Map.of(
                                "name",
                                schema.className(),
                                "parts",
                                schema.parts(),
                                "fields",
                                requireNonNull(schema.fields())))
                        .toList());
        String json = ConfigValueFactory.fromMap(fields)
                .render(ConfigRenderOptions.concise().setFormatted(true));
        CRC32C checksum = new CRC32C();
        checksum.update(json.getBytes(UTF_8));
        return (json + checksumLine(checksum)).getBytes(UTF_8);
    }

    private static String checksumLine(CRC32C checksum) {
        return "crc32c " + HexFormat.of().toHexDigits((int) checksum.getValue()) + "\n";
    }

    /**
     * Reads a checkpoint's manifest.
     *
     * @throws DamageException if it is missing or damaged
     * @throws TempoException if it is intact, but from a later release or too large for the heap
     */
    public static Manifest read(Path checkpoint) throws IOException {
        if (!Files.isRegularFile(checkpoint.resolve(FILE))) {
            throw new DamageException("its manifest is missing");
        }
        long jsonBytes = check(checkpoint.resolve(FILE));
        long heapBytes = Runtime.getRuntime().maxMemory();
        String tooLarge = "its manifest has " + jsonBytes + " bytes, which is too large to read with a heap of "
                + (heapBytes >> 20) + " MiB";
        if (jsonBytes > Math.min(heapBytes, Integer.MAX_VALUE) / HEAP_SHARE) {
            throw new TempoException(tooLarge);
        }
        try (InputStream in = Files.newInputStream(checkpoint.resolve(FILE))) {
            Manifest manifest = of(ConfigFactory.parseString(
                    new String(in.readNBytes((int) jsonBytes), UTF_8),
                    ConfigParseOptions.defaults().setSyntax(ConfigSyntax.JSON)));
            for (Part part : manifest.parts) {
                if (!Part.NAME.matcher(part.file()).matches()
                        || part.members() < 1
                        || part.members() > part.bytes() / INDEX_BYTES_PER_MEMBER) {
                    throw new DamageException("its manifest lists a part that cannot exist: " + part);
                }
            }
            return manifest;
        } catch (ConfigException e) {
            throw new DamageException("its manifest is not one of Tempo's: " + e.getMessage());
        } catch (OutOfMemoryError | StackOverflowError e) {
            throw new TempoException(tooLarge, e);
        }
    }

    /**
     * Verifies the checksum, and returns the length of the JSON. It uses a small buffer, since the file may be huge.
     */
    private static long check(Path file) throws IOException {
        try (SeekableByteChannel channel = Files.newByteChannel(file)) {
            long jsonBytes = Math.max(0, channel.size() - CHECKSUM_LINE_BYTES);
            DataInputStream in = new DataInputStream(Channels.newInputStream(channel));
            channel.position(jsonBytes);
            byte[] tail = in.readNBytes(CHECKSUM_LINE_BYTES);
            String line = new String(tail, UTF_8);
            CRC32C checksum = new CRC32C();
            byte[] buffer = new byte[64 << 10];
            channel.position(0);
            // Do not read a file whose last line is not a checksum: it may be some other file of gigabytes.
            for (long left = line.startsWith("crc32c ") ? jsonBytes : 0; left > 0; left -= buffer.length) {
                int count = (int) Math.min(left, buffer.length);
                in.readFully(buffer, 0, count);
                checksum.update(buffer, 0, count);
            }
            if (!checksumLine(checksum).equals(line)) {
                throw new DamageException("its manifest has the wrong checksum");
            }
            return jsonBytes;
        }
    }

    private static Manifest of(Config fields) {
        int version = fields.getInt("version");
        if (version < OLDEST_VERSION || version > VERSION) {
            throw new TempoException("it has format version " + version + ", and this release of Tempo reads versions "
                    + OLDEST_VERSION + " to " + VERSION);
        }
        return new Manifest(
                new Subject(
                        fields.getString("program"),
                        fields.getString("array"),
                        fields.getString("inputs"),
                        fields.getInt("members")),
                fields.getLong("step"),
                fields.getConfigList("parts").stream()
                        .map(part -> new Part(
                                part.getString("file"),
                                part.getInt("members"),
                                part.getInt("first"),
                                part.getInt("last"),
                                part.getLong("bytes"),
                                part.getLong("crc32c")))
                        .toList(),
                fields.getConfigList("classes").stream()
                        .map(type -> new ClassSchema(
                                type.getString("name"),
                                type.getStringList("parts"),
                                type.hasPath("fields") ? type.getStringList("fields") : null))
                        .toList());
    }
}
