package io.tempo.internal.chare;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.trace.Recorder;

/** The last member known to have entered a collective call. It is known only while the job is recorded. */
record Latecomer(int index, long atNanos) {
    static final Latecomer UNKNOWN = new Latecomer(-1, 0);

    static Latecomer of(Team team, ChareRef member) {
        Recorder recorder = team.branch.node.recorder;
        return recorder == null ? UNKNOWN : new Latecomer(team.site.member(team.slotOf(member)), recorder.now());
    }

    Latecomer orLater(Latecomer other) {
        return other.atNanos > atNanos ? other : this;
    }
}
