package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class InstalledTempoTest {
    private static final int NODES = Integer.getInteger("tempo.nodes");

    @Test
    void theSameCodeRunsInAsManyProcessesAsThereAreNodes() {
        List<Census.Answer> answers = Census.take(10);

        assertEquals(Collections.nCopies(10, 45), answers.stream().map(Census.Answer::sum).toList());
        assertEquals(NODES, answers.stream().map(Census.Answer::process).distinct().count());
    }

    @Test
    void pekkoComesOnlyWithTheAdapter() {
        assertEquals(NODES > 1, getClass().getResource("/org/apache/pekko/actor/ActorSystem.class") != null);
    }

    @Test
    void eachJarHasAModuleNameSourcesAndJavadoc() throws Exception {
        checkJarOf(io.tempo.Tempo.class, "io.tempo.core");
        for (io.tempo.spi.Transport transport : ServiceLoader.load(io.tempo.spi.Transport.class)) {
            checkJarOf(transport.getClass(), "io.tempo.pekko");
        }
    }

    private static void checkJarOf(Class<?> type, String moduleName) throws Exception {
        Path jar = Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
        assertTrue(ModuleFinder.of(jar).find(moduleName).isPresent(), jar + " is not module " + moduleName);
        for (String kind : List.of("sources", "javadoc")) {
            Path companion = Path.of(jar.toString().replaceFirst("\\.jar$", "-" + kind + ".jar"));
            assertTrue(Files.exists(companion), companion + " is missing");
        }
    }
}
