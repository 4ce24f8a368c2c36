package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails a test that leaves a process running, and ends that process. */
final class NoProcessLeft implements AfterEachCallback {
    @Override
    public void afterEach(ExtensionContext context) {
        List<ProcessHandle> left = ProcessHandle.current()
                .descendants()
                .filter(process -> !Jobs.hasEnded(process))
                .toList();
        left.forEach(ProcessHandle::destroyForcibly);
        assertThat(left).as("processes left running").isEmpty();
    }
}
