package io.tempo.internal.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.internal.checkpoint.LimitedFileSystem.Limit;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FolderLockTest {
    private static final int GOT_IT = 42;
    private static final int REFUSED = 43;

    private static FolderLock lock(Path folder, boolean hasLocks) throws IOException {
        return new FolderLock(
                hasLocks ? folder : new LimitedFileSystem(Set.of(Limit.NO_LOCKS)).view(folder), warning -> {});
    }

    /** Tries to lock a folder, and ends without releasing it. */
    static final class OtherProcess {
        public static void main(String[] args) {
            try {
                FolderLock unused = lock(Path.of(args[0]), Boolean.parseBoolean(args[1]));
                System.exit(GOT_IT);
            } catch (IOException e) {
                System.exit(REFUSED);
            }
        }
    }

    private static int tryFromOtherProcess(Path folder, boolean hasLocks) throws Exception {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        OtherProcess.class.getName(),
                        folder.toString(),
                        String.valueOf(hasLocks))
                .start()
                .waitFor();
    }

    @ParameterizedTest(name = "with locks: {0}")
    @ValueSource(booleans = {true, false})
    void onlyALiveJobKeepsOthersOutAndARefusedOneDoesNotReleaseItsLock(boolean hasLocks, @TempDir Path parent)
            throws Exception {
        Path folder = Files.createDirectory(parent.resolve("folder"));
        Path link = Files.createSymbolicLink(parent.resolve("link"), folder);
        URL classes = FolderLock.class.getProtectionDomain().getCodeSource().getLocation();
        FolderLock held = lock(folder, hasLocks);
        try (held;
                URLClassLoader loader = new URLClassLoader(new URL[] {classes}, ClassLoader.getPlatformClassLoader())) {
            Constructor<?> ofOtherLoader =
                    loader.loadClass(FolderLock.class.getName()).getDeclaredConstructor(Path.class, Consumer.class);
            ofOtherLoader.setAccessible(true);
            Consumer<String> ignore = warning -> {};
            assertThatThrownBy(() -> lock(folder, hasLocks)).hasMessage("another job is using it");
            assertThatThrownBy(() -> lock(link, hasLocks)).hasMessage("another job is using it");
            assertThatThrownBy(() -> ofOtherLoader.newInstance(folder, ignore))
                    .hasRootCauseMessage("another job is using it");
            assertThat(tryFromOtherProcess(folder, hasLocks)).isEqualTo(REFUSED);
        }
        assertThat(tryFromOtherProcess(folder, hasLocks)).isEqualTo(GOT_IT);
        lock(link, hasLocks).close();
    }
}
