package io.tempo.internal.context;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.Message;
import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.testing.ManualCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SelectorTest {
    private static final Tag<String> RED = Tag.of("red");
    private static final Tag<String> BLUE = Tag.of("blue");

    @AutoClose
    private final ManualCluster cluster = new ManualCluster(1);

    private final LocalChare chare = cluster.newInbox(0);
    private final Selector select = new Selector(Contexts.of(cluster.node(0), chare));
    private final List<String> handled = new ArrayList<>();

    private void deliver(Tag<String> tag, String value) {
        chare.mailbox.deliver(new Envelope(
                ChareRef.OWN_CONTEXT, chare.ref, tag, chare.node.codec().pack(value)));
        cluster.settle();
    }

    private void handle(Message<String> message) {
        handled.add(message.value());
    }

    @Test
    void messagesAreHandledInTheOrderOfArrivalAndThoseWithNoCaseStay() {
        deliver(Tag.of("green"), "skipped");
        deliver(BLUE, "first");
        deliver(RED, "second");
        cluster.start(() -> select.on(RED, this::handle).on(BLUE, this::handle).until(() -> handled.size() == 2));
        assertThat(handled).containsExactly("first", "second");
        assertThat(chare.mailbox.depth()).isEqualTo(1);
    }

    @Test
    void onlyTheFirstCaseThatMatchesRuns() {
        deliver(RED.at(1), "keyed");
        cluster.start(() -> select.on(RED.at(1), this::handle)
                .on(RED.anyKey(), message -> handled.add("any"))
                .once());
        assertThat(handled).containsExactly("keyed");
    }

    @Test
    void eachMessageStartsTheSilenceAgain() {
        select.on(RED, this::handle)
                .after(
                        Duration.ofSeconds(5),
                        () -> handled.add("silence at " + cluster.now().toSeconds()));
        cluster.start(() -> select.until(() -> handled.size() == 2));
        cluster.advance(Duration.ofSeconds(3));
        deliver(RED, "message");
        cluster.advance(Duration.ofSeconds(20));
        assertThat(handled).containsExactly("message", "silence at 8");
    }

    @Test
    void aCaseThatAHandlerAddsCountsForTheNextMessage() {
        deliver(BLUE, "for the new case");
        deliver(RED, "adds it");
        cluster.start(() ->
                select.on(RED, message -> select.on(BLUE, this::handle)).until(() -> !handled.isEmpty()));
        assertThat(handled).containsExactly("for the new case");
    }

    @Test
    void aSelectThatCouldNeverEndIsRefused() {
        assertThatThrownBy(select::once).hasMessageContaining("would wait for ever");
    }
}
