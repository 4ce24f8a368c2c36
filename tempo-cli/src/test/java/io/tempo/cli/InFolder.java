package io.tempo.cli;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a shell in an empty folder. */
@Timeout(120)
abstract class InFolder {
    Shell shell;

    @BeforeEach
    void enter(@TempDir Path folder) {
        shell = new Shell(folder);
    }
}
