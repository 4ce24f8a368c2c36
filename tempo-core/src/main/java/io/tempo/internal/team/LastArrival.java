package io.tempo.internal.team;

/** The last member known to have entered a collective call. It is known only while the job is recorded. */
record LastArrival(int index, long atNanos) {
    static final LastArrival UNKNOWN = new LastArrival(-1, 0);

    LastArrival orLater(LastArrival other) {
        return other.atNanos > atNanos ? other : this;
    }
}
