package io.tempo.internal.chare;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.trace.Recorder;

/** The last member known to have entered a collective call. It is known only while the job is recorded. */
record LastArrival(int index, long atNanos) {
    static final LastArrival UNKNOWN = new LastArrival(-1, 0);

    static LastArrival of(Team team, ChareRef member) {
        Recorder recorder = team.set.node.recorder;
        return recorder == null ? UNKNOWN : new LastArrival(team.localRank.member(team.slotOf(member)), recorder.now());
    }

    LastArrival orLater(LastArrival other) {
        return other.atNanos > atNanos ? other : this;
    }
}
