package io.tempo.internal.sync;

import io.tempo.internal.trace.Recorder;
import io.tempo.spi.Wait;
import java.time.Duration;

/** A wait for time to pass, which depends on no other chare. */
public record Sleep(Duration duration) implements Wait {
    @Override
    public String describe() {
        return "in a sleep of " + duration;
    }

    @Override
    public String operation() {
        return Recorder.SLEEP;
    }
}
