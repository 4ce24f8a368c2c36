package io.tempo.internal.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigValueFactory;
import io.tempo.TempoException;
import io.tempo.internal.codec.Outline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32C;

/** The file that says what a checkpoint is of, and which parts it has: JSON, and a last line with its checksum. */
public record Manifest(Subject subject, long step, List<Part> parts, List<Outline> outlines) {
    static final String FILE = "manifest";

    private static final int VERSION = 1;
    private static final int CHECKSUM_LINE_BYTES = "crc32c 12345678\n".length();

    /**
     * What a checkpoint can be resumed by.
     *
     * @param program the class that holds the code of the step
     */
    public record Subject(String program, String array, String inputs, int members) {
        Optional<String> misfit(Subject wanted) {
            if (!program.equals(wanted.program)) {
                return Optional.of("it is from the program " + program + ", and this is " + wanted.program);
            }
            if (!array.equals(wanted.array)) {
                return Optional.of(
                        "it is of an array named \"" + array + "\", and this one is named \"" + wanted.array + "\"");
            }
            if (members != wanted.members) {
                return Optional.of("it has " + members + " members, and this array has " + wanted.members);
            }
            return inputs.equals(wanted.inputs)
                    ? Optional.empty()
                    : Optional.of("it is for \"" + inputs + "\", and this run is for \"" + wanted.inputs + "\"");
        }
    }

    public static Manifest of(Subject subject, long step, List<Part.Written> written) {
        return new Manifest(
                subject,
                step,
                written.stream().map(Part.Written::part).toList(),
                written.stream()
                        .flatMap(each -> each.outlines().stream())
                        .distinct()
                        .toList());
    }

    /** Says why an array that takes {@code steps} steps cannot go on from this checkpoint, if it cannot. */
    public Optional<String> misfit(Subject wanted, long steps, ClassLoader classLoader) {
        return subject.misfit(wanted)
                .or(() -> outlines.stream()
                        .flatMap(outline -> outline.misfit(classLoader).stream())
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
                subject.inputs,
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
                outlines.stream()
                        .map(outline -> Map.of("name", outline.className(), "parts", outline.parts()))
                        .toList());
        String json = ConfigValueFactory.fromMap(fields)
                .render(ConfigRenderOptions.concise().setFormatted(true));
        return (json + checksumLine(json.getBytes(UTF_8))).getBytes(UTF_8);
    }

    private static String checksumLine(byte[] json) {
        CRC32C checksum = new CRC32C();
        checksum.update(json);
        return "crc32c " + HexFormat.of().toHexDigits((int) checksum.getValue()) + "\n";
    }

    /** Throws {@link TempoException} for one that is whole, but from a later release. */
    public static Manifest read(Path checkpoint) throws IOException {
        if (!Files.isRegularFile(checkpoint.resolve(FILE))) {
            throw new DamageException("its manifest is missing");
        }
        byte[] all = Files.readAllBytes(checkpoint.resolve(FILE));
        byte[] json = Arrays.copyOf(all, Math.max(0, all.length - CHECKSUM_LINE_BYTES));
        if (!checksumLine(json).equals(new String(all, json.length, all.length - json.length, UTF_8))) {
            throw new DamageException("its manifest has the wrong checksum");
        }
        Config fields = ConfigFactory.parseString(new String(json, UTF_8));
        if (fields.getInt("version") != VERSION) {
            throw new TempoException("it has format version " + fields.getInt("version")
                    + ", and this release of Tempo reads version " + VERSION);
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
                        .map(type -> new Outline(type.getString("name"), type.getStringList("parts")))
                        .toList());
    }
}
