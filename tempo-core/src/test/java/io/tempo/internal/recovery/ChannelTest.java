package io.tempo.internal.recovery;

import static io.tempo.internal.recovery.Channel.Verdict.CHANGED_REPEAT;
import static io.tempo.internal.recovery.Channel.Verdict.NEW;
import static io.tempo.internal.recovery.Channel.Verdict.NEW_AFTER_GAP;
import static io.tempo.internal.recovery.Channel.Verdict.REPEAT;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChannelTest {
    private final Channel channel = new Channel();

    private List<Channel.Verdict> send(long step, long... fingerprints) {
        return Arrays.stream(fingerprints)
                .mapToObj(fingerprint -> channel.accept(step, fingerprint))
                .toList();
    }

    @Test
    void afterARollbackTheDeliveredMessagesAreRepeatsInAnyOrderAndTheNextIsNew() {
        assertThat(send(0, 10, 20)).containsExactly(NEW, NEW);
        channel.rollBackTo(0);
        assertThat(send(0, 20, 10, 30)).containsExactly(REPEAT, REPEAT, NEW);
    }

    @Test
    void aChangeInAnyRepeatIsFoundAtTheLastOne() {
        send(0, 10, 20);
        channel.rollBackTo(0);
        assertThat(send(0, 11, 20)).containsExactly(REPEAT, CHANGED_REPEAT);
    }

    @Test
    void aDeliveredMessageThatIsNotRepeatedLeavesAGap() {
        send(0, 10, 20);
        channel.rollBackTo(0);
        send(0, 10);
        assertThat(send(1, 30, 40)).containsExactly(NEW_AFTER_GAP, NEW);
    }

    @Test
    void aRollbackExpectsOnlyWhatWasSentAfterItsCheckpoint() {
        send(0, 10);
        channel.checkpoint(1, 0);
        send(1, 20);
        channel.rollBackTo(1);
        assertThat(send(1, 20, 30)).containsExactly(REPEAT, NEW);
    }

    @Test
    void aReceiverThatIsRolledBackTooIsOwedNoRepeats() {
        send(0, 10);
        channel.expectNoRepeats();
        channel.rollBackTo(0);
        assertThat(channel.isReplaying()).isFalse();
    }
}
