package io.tempo.contract.generator;

import io.tempo.ArrayProxy;
import io.tempo.Member;
import java.util.List;

/** One step of one member, or its finish function, as a {@link Program.Action} sees it. */
record Turn(Member self, int array, long step, int stepsPerRound, List<ArrayProxy> arrays, Outside outside) {
    long round() {
        return step / stepsPerRound;
    }

    boolean beginsRound() {
        return step % stepsPerRound == 0;
    }

    boolean endsRound() {
        return step % stepsPerRound == stepsPerRound - 1;
    }

    Result.Report report(String kind, long value) {
        return new Result.Report(array, step, self.index(), kind, value);
    }

    static long mix(long value, long input) {
        return 31 * value + input;
    }
}
