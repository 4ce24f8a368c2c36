package io.tempo.pekko.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import org.junit.jupiter.api.Test;

class PortReportTest {
    @Test
    void theMarkerIsRemovedWhereverAReadEnds() {
        ByteArrayOutputStream pipe = new ByteArrayOutputStream();
        pipe.writeBytes("agént\n".getBytes(UTF_8));
        PortReport.write(pipe, 4321);
        pipe.writeBytes("rest".getBytes(UTF_8));
        byte[] all = pipe.toByteArray();
        for (int cut = 0; cut <= all.length; cut++) {
            PortReport report = new PortReport();
            byte[] buffer = all.clone();
            int kept = report.apply(buffer, 0, cut);
            System.arraycopy(all, cut, buffer, kept, all.length - cut);
            int length = report.apply(buffer, kept, kept + all.length - cut);
            assertThat(new String(buffer, 0, length, UTF_8)).isEqualTo("agént\nrest");
            assertThat(report.port).isCompletedWithValue(4321);
        }
    }
}
