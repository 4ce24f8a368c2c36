package io.tempo.internal.trace;

import org.jspecify.annotations.Nullable;

/**
 * The key under which a profile adds up calls: their category, operation and tag.
 *
 * @param tag the name of their tag, or null if they have none
 */
record Activity(
        Category category, String operation, @Nullable String tag) {
    enum Category {
        RUN,
        WAIT,
        SLEEP,
        SEND,
        CORE
    }

    static final Activity RUN = new Activity(Category.RUN, "run", null);
    static final Activity QUEUED = new Activity(Category.CORE, "waiting for a core", null);
    static final Activity PREEMPTED = new Activity(Category.CORE, "preempted", null);
}
