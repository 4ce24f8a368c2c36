package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Op;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeSplitTest {
    @Test
    void aSplitIntoPairsSendsFewerBytesThanThereAreMembers(@TempDir Path folder) {
        int members = 8 * 301;
        LinkTraffic traffic = LinkTraffic.of(folder, 8, members, self -> {
            int pair = self.index() / 2;
            assertThat(self.split(pair, 0).allreduce(self.index(), Op.sum())).isEqualTo(4 * pair + 1);
        });
        assertThat(traffic.mostBytesOfANode()).isBetween(1L, (long) members);
    }
}
