package io.tempo.internal.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderLockTest {
    private static final int GOT_IT = 42;
    private static final int REFUSED = 43;

    /** Tries to lock a folder. */
    static final class OtherProcess {
        public static void main(String[] args) {
            try {
                new FolderLock(Path.of(args[0])).close();
                System.exit(GOT_IT);
            } catch (IOException e) {
                System.exit(REFUSED);
            }
        }
    }

    private static int tryFromOtherProcess(Path folder) throws Exception {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        OtherProcess.class.getName(),
                        folder.toString())
                .start()
                .waitFor();
    }

    @Test
    void aRefusedJobOfTheSameJvmDoesNotReleaseTheLock(@TempDir Path parent) throws Exception {
        Path folder = Files.createDirectory(parent.resolve("folder"));
        Path link = Files.createSymbolicLink(parent.resolve("link"), folder);
        URL classes = FolderLock.class.getProtectionDomain().getCodeSource().getLocation();
        FolderLock held = new FolderLock(folder);
        try (held;
                URLClassLoader loader = new URLClassLoader(new URL[] {classes}, ClassLoader.getPlatformClassLoader())) {
            Constructor<?> ofOtherLoader =
                    loader.loadClass(FolderLock.class.getName()).getDeclaredConstructor(Path.class);
            ofOtherLoader.setAccessible(true);
            assertThatThrownBy(() -> new FolderLock(folder)).hasMessage("another job is using it");
            assertThatThrownBy(() -> new FolderLock(link)).hasMessage("another job is using it");
            assertThatThrownBy(() -> ofOtherLoader.newInstance(folder)).hasRootCauseMessage("another job is using it");
            assertThat(tryFromOtherProcess(folder)).isEqualTo(REFUSED);
        }
        assertThat(tryFromOtherProcess(folder)).isEqualTo(GOT_IT);
        new FolderLock(link).close();
    }
}
