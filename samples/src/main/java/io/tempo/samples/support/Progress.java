package io.tempo.samples.support;

import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A bar on standard error that vanishes when the work is done. Only member 0 shows one, and only on a terminal. */
public final class Progress implements AutoCloseable {
    private final @Nullable ProgressBar bar;

    @SuppressWarnings("SystemConsoleNull") // Console.isTerminal needs JDK 22.
    public Progress(int memberIndex, String task, long steps) {
        bar = memberIndex != 0 || System.console() == null
                ? null
                : new ProgressBarBuilder()
                        .setTaskName(task)
                        .setInitialMax(steps)
                        .setStyle(ProgressBarStyle.ASCII)
                        .setUpdateIntervalMillis(250)
                        .clearDisplayOnFinish()
                        .build();
    }

    public void step() {
        if (bar != null) {
            bar.step();
        }
    }

    @Override
    public void close() {
        if (bar != null) {
            bar.close();
        }
    }
}
