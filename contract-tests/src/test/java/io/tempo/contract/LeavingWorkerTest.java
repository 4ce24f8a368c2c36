package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import io.tempo.PeerFailedException;
import io.tempo.Tag;
import io.tempo.Tempo;
import org.junit.jupiter.api.Test;

class LeavingWorkerTest {
    @Test
    void aWorkerThatGivesUpNodeZeroIsTheOneThatIsLost() {
        InProcessCluster cluster = new InProcessCluster(ConfigFactory.parseString("tempo.nodes = 3"));
        try (Tempo tempo = cluster.tempo()) {
            tempo.join(tempo.group(self -> self.barrier()));
            cluster.misinform(2, 0);
            assertThatThrownBy(() -> tempo.receive(Tag.of("never")))
                    .isInstanceOf(PeerFailedException.class)
                    .hasMessageStartingWith("node 2 is lost");
        }
    }
}
