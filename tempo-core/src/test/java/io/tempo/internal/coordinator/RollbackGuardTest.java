package io.tempo.internal.coordinator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.CheckpointException;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.UserLog;
import io.tempo.internal.testing.CapturedStderr;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RollbackGuardTest {
    private static final int[] ALL_NODES = {0, 1, 2};
    private static final int[] WITHOUT_NODE_1 = {0, 2};

    @AutoClose
    private final CapturedStderr stderr = new CapturedStderr();

    private final RollbackGuard guard = new RollbackGuard(SteppedArray.idOf(7, 1, "grid"), new UserLog(false));

    private void assertAllowed(long step, int[] living) {
        assertThatCode(() -> guard.check(step, living)).doesNotThrowAnyException();
    }

    private void assertRefused(long step, int[] living, String reason) {
        assertThatThrownBy(() -> guard.check(step, living))
                .isInstanceOf(CheckpointException.class)
                .hasMessageContainingAll("grid cannot go back to step " + step, reason);
    }

    @Test
    void aRollbackIsRefusedOnlyIfItNeedsMessagesThatALostNodeHasLogged() {
        guard.noteInput(1, 10);
        assertAllowed(10, ALL_NODES);
        assertAllowed(20, WITHOUT_NODE_1);
        assertRefused(10, WITHOUT_NODE_1, "on node 1");
    }

    @Test
    void anArrayWithInputsCannotGoBackBeforeTheStepThatItResumedFrom() {
        guard.beganAt(20, false);
        assertAllowed(10, ALL_NODES);
        guard.noteInput(0, 20);
        assertAllowed(20, ALL_NODES);
        assertRefused(10, ALL_NODES, "an earlier job");
    }

    @Test
    void aCheckpointThatLacksAChareOfALostNodeIsRefusedUntilARollbackUndoesIt() {
        guard.noteUnsaved(20, 1, new Id(7, 1, 0, Id.Kind.CHARE, "child"));
        assertAllowed(20, ALL_NODES);
        assertRefused(20, WITHOUT_NODE_1, "had started child");
        assertAllowed(10, WITHOUT_NODE_1);
        assertAllowed(20, WITHOUT_NODE_1);
    }

    @Test
    void aSenderThatStartsOverAfterAResumeIsWarnedOnce() {
        guard.beganAt(20, false);
        guard.warnIfSenderStartedOver();
        guard.warnIfSenderStartedOver();
        assertThat(stderr.lines()).singleElement().asString().contains("grid has resumed from step 20");
    }

    @Test
    void aProgramThatHasAskedForTheFirstStepIsNotWarned() {
        guard.beganAt(20, false);
        assertThat(guard.firstStep(null)).isEqualTo(20);
        guard.warnIfSenderStartedOver();
        assertThat(stderr.lines()).isEmpty();
    }
}
