package io.tempo.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.internal.sync.Signal;
import io.tempo.internal.testing.ManualCluster;
import io.tempo.internal.testing.NodeParts;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RpcTest {
    @AutoClose
    private final ManualCluster cluster = new ManualCluster(3);

    private final Rpc rpc = cluster.node(0).rpc;
    private final List<String> heard = new ArrayList<>();

    private record Note(String text) implements ControlMessage {}

    private record Question(int number) implements Request<String> {
        @Override
        public String answerOfLostNode() {
            return "lost";
        }
    }

    private record Bulk(String text) implements ControlMessage {
        @Override
        public Fallback fallback() {
            return new BulkDropped(text.length());
        }
    }

    private record BulkDropped(int length) implements ControlMessage.Fallback {}

    @Test
    void anAnswerArrivesBehindAllThatWasSentBeforeIt() {
        Rpc peer = cluster.node(1).rpc;
        Signal<String> answer = new Signal<>();
        peer.onRequest(Question.class, question -> answer);
        rpc.on(Note.class, note -> heard.add(note.text));
        rpc.ask(1, new Question(0)).subscribe(heard::add);
        cluster.settle();

        peer.tell(0, new Note("first"));
        peer.tell(0, new Note("second"));
        answer.fire("answer");
        cluster.settle();
        assertThat(heard).containsExactly("first", "second", "answer");
    }

    @Test
    void eachRequestGetsItsOwnAnswerInWhateverOrderTheyCome() {
        List<Signal<String>> answers = List.of(new Signal<>(), new Signal<>());
        cluster.node(1).rpc.onRequest(Question.class, question -> answers.get(question.number));
        Signal<String> first = rpc.ask(1, new Question(0));
        Signal<String> second = rpc.ask(1, new Question(1));
        cluster.settle();

        answers.get(1).fire("to the second");
        cluster.settle();
        assertThat(first.hasFired()).isFalse();
        assertThat(second.value()).isEqualTo("to the second");
    }

    @Test
    void onlyALostNodesRequestsGetTheStandInAnswerEvenIfTheyAreMadeLater() {
        for (NodeParts node : cluster.nodes()) {
            node.rpc.onRequest(Question.class, question -> Signal.fired("from " + node.context.index()));
        }
        Signal<List<String>> all = rpc.askEach(new int[] {0, 1, 2}, new Question(0));
        cluster.lose(1);
        assertThat(all.value()).containsExactly("from 0", "lost", "from 2");
        assertThat(rpc.ask(1, new Question(1)).value()).isEqualTo("lost");
    }

    @Test
    void aNodeHandlesItsOwnMessageAtOnceAndWithoutACopy() {
        List<Note> handled = new ArrayList<>();
        rpc.on(Note.class, handled::add);
        Note note = new Note("own");
        rpc.tell(0, note);
        assertThat(handled).singleElement().isSameAs(note);
    }

    @Test
    void aKindOfMessageNeedsExactlyOneHandler() {
        assertThatThrownBy(() -> rpc.tell(0, new Note(""))).hasMessageEndingWith("Note has no handler.");
        rpc.on(Note.class, note -> {});
        assertThatThrownBy(() -> rpc.on(Note.class, note -> {})).hasMessageEndingWith("Note has a handler already.");
    }

    @Test
    void aMessageThatDoesNotFitIsReplacedByItsFallbackOrElseReportedAsDropped() {
        NodeParts peer = cluster.node(1);
        peer.rpc.on(Bulk.class, bulk -> {
            throw new OutOfMemoryError("made up");
        });
        peer.rpc.on(Note.class, note -> {
            throw new OutOfMemoryError("made up");
        });
        peer.rpc.onFallback(BulkDropped.class, (bulk, packet) -> heard.add(bulk.length + " from " + packet.sender()));

        rpc.tell(1, new Bulk("x".repeat(100_000)));
        cluster.settle();
        assertThat(heard).containsExactly("100000 from 0");
        assertThat(peer.droppedPackets).isEmpty();

        rpc.tell(1, new Note("x".repeat(100_000)));
        cluster.settle();
        assertThat(peer.droppedPackets).hasSize(1);
    }
}
