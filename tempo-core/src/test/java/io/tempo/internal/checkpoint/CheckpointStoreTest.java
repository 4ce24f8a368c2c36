package io.tempo.internal.checkpoint;

import static io.tempo.internal.checkpoint.LimitedFileSystem.Limit.NO_FOLDER_CHANNELS;
import static io.tempo.internal.checkpoint.LimitedFileSystem.Limit.NO_FOLDER_RENAME;
import static io.tempo.internal.checkpoint.LimitedFileSystem.Limit.NO_LOCKS;
import static io.tempo.internal.checkpoint.LimitedFileSystem.Limit.NO_RENAME;
import static io.tempo.internal.checkpoint.LimitedFileSystem.Limit.OPEN_FILES_ARE_HIDDEN;
import static io.tempo.internal.checkpoint.LimitedFileSystem.Limit.OPEN_FILES_STAY;
import static io.tempo.internal.checkpoint.LimitedFileSystem.Limit.PORTABLE_NAMES;
import static io.tempo.internal.checkpoint.LimitedFileSystem.Limit.SYNC_NEEDS_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.internal.checkpoint.LimitedFileSystem.Limit;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps checkpoints on file systems that lack something. */
class CheckpointStoreTest {
    private static final Set<Limit> WINDOWS =
            Set.of(NO_FOLDER_CHANNELS, OPEN_FILES_STAY, SYNC_NEEDS_WRITE, PORTABLE_NAMES);

    @TempDir
    private Path folder;

    private final MemberCodec codec = new MemberCodec(1, getClass().getClassLoader(), 10);
    private final List<String> warnings = new ArrayList<>();
    private int syncsLeft = Integer.MAX_VALUE;

    private final Disk disk = new Disk() {
        @Override
        public void moved(long bytes) {}

        @Override
        public void sync(FileChannel channel) throws IOException {
            if (syncsLeft-- == 0) {
                throw new IOException("Input/output error");
            }
            channel.force(true);
        }
    };

    private CheckpointStore open(LimitedFileSystem files) throws IOException {
        return new CheckpointStore(files.view(folder), disk, warnings::add);
    }

    private CheckpointStore open(Limit... limits) throws IOException {
        return open(new LimitedFileSystem(Set.of(limits)));
    }

    /** Writes two parts of one member each. */
    private Manifest write(Path draft, long step) throws IOException {
        List<Part> parts = new ArrayList<>();
        for (int member = 0; member < 2; member++) {
            SavedMember saved = new SavedMember(step + member, 0, List.of());
            parts.add(Part.write(draft, new int[] {member}, slot -> saved, codec, disk)
                    .part());
        }
        return new Manifest(new Manifest.Subject("Program", "array", "", 2), step, parts, List.of());
    }

    private void save(CheckpointStore store, long step) throws IOException {
        Path draft = store.newDraft();
        Path checkpoint = store.commit(draft, write(draft, step));
        store.writeCuts(List.of(List.of(new Cut(new TreeMap<>(Map.of(1L, new Cut.Entry(step, null)))))));
        store.keepOnly(checkpoint, CheckpointStore.checkpointAt(store.folder, step - 10));
    }

    /** Reads a whole checkpoint, and returns its step. */
    private long load(Path checkpoint) throws IOException {
        Manifest manifest = Manifest.read(checkpoint);
        List<Object> states = new ArrayList<>();
        for (Part part : manifest.parts()) {
            part.read(checkpoint, new int[] {0, 1}, codec, disk, (member, saved) -> states.add(saved.state()));
        }
        assertThat(states).containsExactly(manifest.step(), manifest.step() + 1);
        return manifest.step();
    }

    private long loadNewest(CheckpointStore store) throws IOException {
        return store.newestFirst().isEmpty() ? 0 : load(store.newestFirst().getFirst());
    }

    private long loadCut(CheckpointStore store) throws IOException {
        List<List<Cut>> groups = CutFile.read(store.folder);
        return groups.isEmpty()
                ? 0
                : load(CheckpointStore.checkpointAt(
                        store.folder,
                        groups.getFirst().getFirst().arrays().get(1L).step()));
    }

    private List<String> names(String prefix) {
        return Arrays.stream(folder.toFile().list())
                .filter(name -> name.startsWith(prefix))
                .toList();
    }

    private void assertOnlyTheNewestTwoRemain(int step) {
        assertThat(names(""))
                .filteredOn(name -> !name.startsWith("cuts") && !name.startsWith("owner-"))
                .containsExactlyInAnyOrder(
                        "lock", "checkpoint-%09d".formatted(step - 10), "checkpoint-%09d".formatted(step));
    }

    static Stream<Set<Limit>> fileSystems() {
        return Stream.concat(
                Arrays.stream(Limit.values()).map(Set::of), Stream.of(WINDOWS, EnumSet.allOf(Limit.class)));
    }

    @ParameterizedTest
    @MethodSource("fileSystems")
    void checkpointsAreSavedFoundAndDeletedAndASecondJobIsRefused(Set<Limit> limits) throws IOException {
        LimitedFileSystem files = new LimitedFileSystem(limits);
        try (CheckpointStore store = open(files)) {
            for (int step = 10; step <= 30; step += 10) {
                save(store, step);
            }
            assertThatThrownBy(() -> open(files)).hasMessage("another job is using it");
        }
        try (CheckpointStore store = open(files)) {
            assertThat(List.of(loadNewest(store), loadCut(store))).containsExactly(30L, 30L);
        }
        assertOnlyTheNewestTwoRemain(30);
        assertThat(names("owner-")).isEmpty();
        assertThat(files.hasOpenFiles()).isFalse();
        assertThat(warnings)
                .hasSize(limits.contains(NO_LOCKS) ? 2 : 0)
                .allMatch(warning -> warning.contains("cannot be locked (Function not implemented)"));
    }

    static Stream<Set<Limit>> waysToRename() {
        return Stream.of(Set.of(), Set.of(NO_FOLDER_RENAME), Set.of(NO_RENAME));
    }

    @ParameterizedTest
    @MethodSource("waysToRename")
    void twoCrashesAtAnyPointLoseNoFinishedCheckpoint(Set<Limit> limits, @TempDir Path folders) throws IOException {
        boolean hasCrashed = true;
        for (int changes = 0; hasCrashed; changes++) {
            folder = folders.resolve("after " + changes);
            long finished = saveUntilCrash(limits, 0, changes);
            hasCrashed = finished < 30;
            try (CheckpointStore store = open()) {
                assertThat(loadNewest(store)).isBetween(finished, finished + 10);
            }
            finished = saveUntilCrash(limits, finished, changes % 30);
            assertOnlyTheNewestTwoRemain((int) saveUntilCrash(limits, finished, Long.MAX_VALUE));
        }
        assertThat(warnings).isEmpty();
    }

    /** Resumes, saves up to three checkpoints, and returns the step of the last whose save has returned. */
    private long saveUntilCrash(Set<Limit> limits, long finishedBefore, long changes) throws IOException {
        long finished = finishedBefore;
        try (LimitedFileSystem files = new LimitedFileSystem(limits);
                CheckpointStore store = open(files)) {
            long first = loadCut(store);
            assertThat(first).isGreaterThanOrEqualTo(finished);
            files.crashAfter(changes);
            try {
                for (long step = first + 10; step <= first + 30; step += 10) {
                    save(store, step);
                    finished = step;
                }
            } catch (LimitedFileSystem.Crash expected) {
                // The next call checks what is left.
            }
            files.crashAfter(Long.MAX_VALUE);
        }
        return finished;
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_FILES_STAY", "OPEN_FILES_ARE_HIDDEN"})
    void filesThatAnotherProgramHasOpenAreDeletedLater(Limit limit) throws IOException {
        try (CheckpointStore store = open(limit)) {
            save(store, 10);
            Path draft = store.newDraft();
            Manifest manifest = write(draft, 20);
            store.writeCuts(List.of());
            try (InputStream inDraft = Files.newInputStream(draft.resolve("part-1"));
                    InputStream inOld =
                            Files.newInputStream(store.newestFirst().getFirst().resolve("part-0"));
                    InputStream cuts = Files.newInputStream(store.folder.resolve(CutFile.NAME))) {
                assertThat(load(store.commit(draft, manifest))).isEqualTo(20);
                save(store, 30);
                assertThat(loadCut(store)).isEqualTo(30);
            }
            assertThat(warnings).isNotEmpty().allMatch(warning -> warning.contains("cannot be deleted yet"));
            save(store, 40);
        }
        assertOnlyTheNewestTwoRemain(40);
    }

    @Test
    void aUsersFileStaysIfItsFolderCannotBeMovedAside() throws IOException {
        try (CheckpointStore store = open(NO_RENAME, OPEN_FILES_ARE_HIDDEN)) {
            save(store, 10);
            Path notes = Files.writeString(folder.resolve("checkpoint-000000010/notes"), "!");
            save(store, 20);
            save(store, 30);
            assertThat(notes).hasContent("!");
            assertThat(names("left-in-")).isEmpty();
            assertThat(loadNewest(store)).isEqualTo(30);
        }
    }

    @Test
    void aFailedSyncOfAFolderCountsOnceSuchASyncHasWorked() throws IOException {
        try (CheckpointStore store = open()) {
            save(store, 10);
            Path draft = store.newDraft();
            Manifest manifest = write(draft, 20);
            syncsLeft = 1;
            assertThatThrownBy(() -> store.commit(draft, manifest)).hasMessage("Input/output error");
            assertThat(loadNewest(store)).isEqualTo(10);
        }
    }

    @Test
    void withoutLocksAJobOfAnotherHostIsShutOutByTheFirstSaveAndNotBefore() throws IOException {
        Path other = Files.createFile(new OwnerFile(1, 1, 1).in(folder));
        try (CheckpointStore store = open(NO_LOCKS)) {
            assertThat(loadNewest(store)).isZero();
            assertThat(other).exists();
            save(store, 10);
            assertThat(other).doesNotExist();
        }
    }

    @Test
    void aJobThatIsShutOutChangesNothingMore() throws IOException {
        Path other = new OwnerFile(1, 1, 1).in(folder);
        try (CheckpointStore store = open(NO_LOCKS)) {
            save(store, 10);
            Path draft = store.newDraft();
            Manifest manifest = write(draft, 20);
            // This is what the other job's first save does.
            Files.createFile(other);
            Files.delete(OwnerFile.ofThisProcess(folder).in(folder));
            List<String> before = names("");

            String takenOver = "another job has taken the folder over";
            assertThatThrownBy(() -> store.commit(draft, manifest)).hasMessage(takenOver);
            assertThatThrownBy(store::newDraft).hasMessage(takenOver);
            assertThatThrownBy(() -> store.writeCuts(List.of())).hasMessage(takenOver);
            assertThatThrownBy(() -> store.keepOnly(draft, null)).hasMessage(takenOver);
            store.discardDrafts();
            assertThat(names("")).containsExactlyInAnyOrderElementsOf(before);
            assertThat(loadCut(store)).isEqualTo(10);
        }
    }

    @Test
    void aCopyOfAFolderInUseIsFreeAndAnEmptiedFolderIsStillUsed(@TempDir Path copy) throws IOException {
        try (CheckpointStore store = open(NO_LOCKS)) {
            for (String name : names("")) {
                Files.move(folder.resolve(name), copy.resolve(name));
            }
            save(store, 10);
            folder = copy;
            try (CheckpointStore ofCopy = open(NO_LOCKS)) {
                save(ofCopy, 10);
            }
            assertThat(names("owner-")).isEmpty();
        }
    }
}
