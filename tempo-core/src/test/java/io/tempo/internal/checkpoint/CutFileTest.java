package io.tempo.internal.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CutFileTest {
    private static final Cut RUNNING =
            new Cut(new TreeMap<>(Map.of(1L, new Cut.Entry(10, null), 2L, new Cut.Entry(0, null))));
    private static final Cut ENDED = new Cut(new TreeMap<>(Map.of(
            3L, new Cut.Entry(5, new Cut.End(8, List.of(new byte[] {1, 2}, new byte[0]))))));
    private static final List<List<Cut>> GROUPS = List.of(List.of(RUNNING, ENDED), List.of(), List.of(ENDED));

    @TempDir
    Path folder;

    private static DiskSync disk(boolean failsToSync) {
        return new DiskSync(new Disk() {
            @Override
            public void moved(long bytes) {}

            @Override
            public void sync(FileChannel channel) throws IOException {
                if (failsToSync) {
                    throw new IOException("the disk is full");
                }
            }
        });
    }

    private byte[] writeGroups() throws IOException {
        CutFile.write(folder, GROUPS, disk(false));
        return Files.readAllBytes(folder.resolve(CutFile.NAME));
    }

    private Throwable failureToRead(byte[] contents) throws IOException {
        Files.write(folder.resolve(CutFile.NAME), contents);
        return catchThrowable(() -> CutFile.read(folder));
    }

    @Test
    void aFolderWithNoFileHasNoGroups() throws IOException {
        assertThat(CutFile.read(folder)).isEmpty();
    }

    @Test
    void whatWasWrittenIsReadBack() throws IOException {
        writeGroups();

        assertThat(CutFile.read(folder)).usingRecursiveComparison().isEqualTo(GROUPS);
    }

    @Test
    void aWriteThatFailsLeavesTheOldFile() throws IOException {
        byte[] before = writeGroups();

        assertThatThrownBy(() -> CutFile.write(folder, List.of(), disk(true))).hasMessage("the disk is full");
        assertThat(folder.resolve(CutFile.NAME)).hasBinaryContent(before);
    }

    @Test
    void aChangeToAnyByteIsDamage() throws IOException {
        byte[] intact = writeGroups();
        for (int at = 0; at < intact.length; at++) {
            byte[] changed = intact.clone();
            changed[at] ^= 0x40;

            assertThat(failureToRead(changed)).as("byte %d", at).isInstanceOf(DamageException.class);
        }
    }

    @Test
    void aFileThatIsCutShortAnywhereIsDamage() throws IOException {
        byte[] intact = writeGroups();
        for (int length = 0; length < intact.length; length++) {
            assertThat(failureToRead(Arrays.copyOf(intact, length)))
                    .as("%d bytes", length)
                    .isInstanceOf(DamageException.class)
                    .hasMessageContaining(CutFile.NAME);
        }
    }

    @Test
    void anIntactFileOfALaterVersionIsRefusedAndIsNotDamage() throws IOException {
        ByteBuffer later = ByteBuffer.wrap(writeGroups()).putInt(0, 2);
        int checksumAt = later.capacity() - Integer.BYTES;
        CRC32C checksum = new CRC32C();
        checksum.update(later.array(), 0, checksumAt);
        later.putInt(checksumAt, (int) checksum.getValue());

        assertThat(failureToRead(later.array()))
                .isExactlyInstanceOf(IOException.class)
                .hasMessageContaining("format version 2");
    }
}
