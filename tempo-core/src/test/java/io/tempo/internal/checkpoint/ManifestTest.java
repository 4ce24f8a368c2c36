package io.tempo.internal.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.TempoException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestTest {
    @TempDir
    Path checkpoint;

    /** Writes zeros, which take no room on the disk, and then a last line. */
    private void writeSparse(long zeros, String lastLine) throws IOException {
        try (RandomAccessFile file =
                new RandomAccessFile(checkpoint.resolve(Manifest.FILE).toFile(), "rw")) {
            file.seek(zeros);
            file.write(lastLine.getBytes(UTF_8));
        }
    }

    private static String lineOf(CRC32C checksum) {
        return "crc32c %08x\n".formatted(checksum.getValue());
    }

    @Test
    void aForeignFileOfGigabytesIsDamage() throws IOException {
        writeSparse(5L << 30, "the end");
        assertThatThrownBy(() -> Manifest.read(checkpoint))
                .isInstanceOf(DamageException.class)
                .hasMessageContaining("checksum");
    }

    @Test
    void aWholeOneThatIsTooLargeIsRefusedWithItsSize() throws IOException {
        CRC32C checksum = new CRC32C();
        byte[] megabyte = new byte[1 << 20];
        for (int count = 0; count < 130; count++) {
            checksum.update(megabyte);
        }
        writeSparse(130 << 20, lineOf(checksum));
        assertThatThrownBy(() -> Manifest.read(checkpoint))
                .isInstanceOf(TempoException.class)
                .hasMessageContainingAll("136314880 bytes", "heap");
    }

    @Test
    void otherContentsWithARightChecksumAreDamage() throws IOException {
        Manifest.Subject subject = new Manifest.Subject("p", "a", "", 1);
        String absurd = new String(
                new Manifest(subject, 1, List.of(new Part("part-0", Integer.MAX_VALUE, 0, 0, 99, 0)), List.of())
                        .toBytes(),
                UTF_8);
        for (String json : List.of("{}", "not json", absurd.substring(0, absurd.lastIndexOf("crc32c ")))) {
            CRC32C checksum = new CRC32C();
            checksum.update(json.getBytes(UTF_8));
            Files.writeString(checkpoint.resolve(Manifest.FILE), json + lineOf(checksum));
            assertThatThrownBy(() -> Manifest.read(checkpoint)).isInstanceOf(DamageException.class);
        }
    }

    @Test
    void longInputsStaySmallAndAreStillToldApart() throws IOException {
        String inputs = "x".repeat(1 << 20);
        Manifest.Subject subject = new Manifest.Subject("p", "a", inputs + "1", 1);
        Path file = Files.write(
                checkpoint.resolve(Manifest.FILE), new Manifest(subject, 1, List.of(), List.of()).toBytes());
        assertThat(Files.size(file)).isLessThan(1000);
        Manifest read = Manifest.read(checkpoint);
        ClassLoader loader = getClass().getClassLoader();
        assertThat(read.incompatibility(subject, 1, loader)).isEmpty();
        assertThat(read.incompatibility(new Manifest.Subject("p", "a", inputs + "2", 1), 1, loader))
                .isPresent();
    }
}
