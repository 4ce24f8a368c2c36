package io.tempo.pekko.internal.join;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.pekko.internal.config.ClassChecksums;
import io.tempo.pekko.internal.config.ClassPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FingerprintTest {
    @TempDir
    private Path root;

    @Test
    void anotherVersionIsTheOnlyDifferenceWorthNaming() {
        Fingerprint main = new Fingerprint("1.0", Map.of(), Map.of("io.tempo", 1L));

        assertThat(new Fingerprint("1.1", Map.of(), Map.of("io.tempo", 2L)).differencesFrom(main))
                .containsExactly("it runs Tempo 1.1, and node 0 runs Tempo 1.0");
    }

    @Test
    void changedPackagesAreNamedAndMissingAndExtraOnesAllowed() throws IOException {
        Fingerprint main = of(folder("main", Map.of("App.class", "a", "a/b/C.class", "c", "d/E.class", "e")));
        Fingerprint other = of(folder("other", Map.of("App.class", "A", "d/E.class", "e", "f/G.class", "g")));

        assertThat(other.differencesFrom(main))
                .containsExactly("its classes differ from node 0's in the package (unnamed)");
        assertThat(other.missingFrom(main).lacksPackages()).isTrue();
        assertThat(main.missingFrom(main).lacksPackages()).isFalse();
    }

    @Test
    void theCommandsLibrariesMayDifferOnlyIfTheWholeProgramWouldSeeFetchedOnes() {
        Fingerprint main = new Fingerprint(
                "1.0", Map.of(), Map.of("com.fasterxml.jackson.core.io", 1L, "org.slf4j", 1L, "picocli", 1L));
        Map<String, Long> own = Map.of("com.fasterxml.jackson.core.io", 2L, "org.slf4j", 2L, "picocli", 1L);
        Fingerprint command = new Fingerprint("1.0", Map.of(), own, false, true);

        assertThat(command.differencesFrom(main)).isEmpty();
        assertThat(command.missingFrom(main).libraries()).containsExactly("com.fasterxml.jackson");
        assertThat(new Fingerprint("1.0", Map.of(), own).differencesFrom(main)).hasSize(1);
    }

    @Test
    void aLibraryThatTempoSharesWithTheProgramMustBeTheSame() {
        Fingerprint main = new Fingerprint("1.0", Map.of(), Map.of("com.typesafe.config", 1L));
        Fingerprint command = new Fingerprint("1.0", Map.of(), Map.of("com.typesafe.config", 2L), false, true);

        assertThat(command.differencesFrom(main))
                .containsExactly("its classes differ from node 0's in the package com.typesafe.config");
    }

    @Test
    void onlyTheClassesThatWouldBeLoadedCountWhereverTheyLie() throws IOException {
        Fingerprint plain = of(folder("plain", Map.of("a/B.class", "b", "a/C.class", "c", "a/notes.txt", "n")));
        folder("linked", Map.of("a/B.class", "shadowed", "a/C.class", "c"));
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, "linked/ absent.jar");
        Path jar = root.resolve("app.jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
            out.putNextEntry(new JarEntry("a/B.class"));
            out.write("b".getBytes(UTF_8));
        }

        assertThat(of(jar)).isEqualTo(plain);
    }

    private static Fingerprint of(Path entry) {
        return new Fingerprint(
                "1.0",
                Map.of(),
                ClassChecksums.of(new ClassPath(List.of(entry))).byPackage());
    }

    private Path folder(String name, Map<String, String> files) throws IOException {
        Path folder = root.resolve(name);
        for (Map.Entry<String, String> file : files.entrySet()) {
            Path path = folder.resolve(file.getKey());
            Files.createDirectories(path.getParent());
            Files.writeString(path, file.getValue());
        }
        return folder;
    }
}
