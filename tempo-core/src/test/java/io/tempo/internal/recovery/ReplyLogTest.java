package io.tempo.internal.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.actor.Caller;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReplyLogTest {
    private static final long LIMIT_BYTES = 1 << 20;
    private static final long STEP = 3;
    private static final long FINGERPRINT = 10;
    private static final Caller FIRST = new Caller(1, 5);
    private static final Caller SECOND = new Caller(2, 8);

    private final LogBudget budget = new LogBudget(0, LIMIT_BYTES);
    private final ReplyLog log = new ReplyLog(budget);
    private final Channel channel = new Channel();
    private final List<Caller> repliedTo = new ArrayList<>();

    @BeforeEach
    void makeTheFirstCall() {
        channel.accept(STEP, FINGERPRINT);
        log.expect(SampleOutputs.call(STEP, FINGERPRINT, FIRST), channel);
    }

    private boolean callAfterRollback(long fingerprint) {
        channel.rollBackTo(0);
        channel.accept(STEP, fingerprint);
        return log.replay(SampleOutputs.call(STEP, fingerprint, SECOND), channel);
    }

    private void reply() {
        log.record(FIRST, 100, repliedTo::add);
    }

    @Test
    void aRepeatedCallGetsTheReplyToTheFirst() {
        reply();
        assertThat(callAfterRollback(FINGERPRINT)).isTrue();
        assertThat(repliedTo).containsExactly(FIRST, SECOND);
    }

    @Test
    void aReplyThatComesAfterTheRepeatGoesOnlyToTheNewCaller() {
        callAfterRollback(FINGERPRINT);
        reply();
        assertThat(repliedTo).containsExactly(SECOND);
    }

    @Test
    void aDifferentCallInTheSamePlaceDoesNotGetTheOldReply() {
        reply();
        assertThat(callAfterRollback(FINGERPRINT + 1)).isFalse();
        assertThat(repliedTo).containsExactly(FIRST);
    }

    @Test
    void aCallIsKeptUntilNoRollbackCanRepeatItsStep() {
        reply();
        log.forgetBefore(SampleOutputs.ARRAY.id(), STEP);
        assertThat(log.records(FIRST)).isTrue();
        log.forgetBefore(SampleOutputs.ARRAY.id(), STEP + 1);
        assertThat(log.records(FIRST)).isFalse();
        assertThat(budget.hasRoom(LIMIT_BYTES)).isTrue();
    }
}
