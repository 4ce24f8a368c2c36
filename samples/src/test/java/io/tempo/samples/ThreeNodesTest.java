package io.tempo.samples;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import io.tempo.Tempo;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The samples of actors and of slices, one after another in a job of three JVMs. */
class ThreeNodesTest {
    @AutoClose
    private static final Tempo tempo = Tempo.start(
            ConfigFactory.parseString("tempo { nodes = 3, cluster.jvm-options = [\"-XX:TieredStopAtLevel=1\"] }"));

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            bank         | total = 700, restarts = 1
            queens       | solutions for 12 queens = 14200
            bfs          | valid searches = 64 of 64
            uts          | nodes = 4130071, leaves = 3305118
            philosophers | meals = 700
            embedded     | takings = 28
            is           | ranks as published = 50 of 50
            mg           | norm = 5.30770700
            ft           | checksum 6 = 554.26834119
            """)
    void givesTheKnownAnswer(String name, String answer) throws Exception {
        assertThat(SampleRun.verified(tempo, 7, name)).contains(answer);
    }
}
