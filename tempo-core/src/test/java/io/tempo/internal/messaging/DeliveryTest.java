package io.tempo.internal.messaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Ref;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.mailbox.Patterns;
import io.tempo.internal.testing.ManualCluster;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DeliveryTest {
    private static final Tag<String> TAG = Tag.of("word");

    @AutoClose
    private final ManualCluster cluster = new ManualCluster(3);

    private final List<Delivery> deliveries = cluster.onEach(node -> new Delivery(
            node.context,
            node.network,
            node.directory,
            new FlowControl(node.context, node.rpc, node.chares.unreadBytes())));
    private final ChareRef source = cluster.nextAddress(2);

    private void send(Ref target, String word) {
        byte[] value = cluster.node(2).context.codec().encode(word);
        deliveries.get(2).forward(new EncodedMessage(source, target, ChareRef.OWN_CONTEXT, TAG, value), false);
        cluster.settle();
    }

    private static List<Object> wordsOf(LocalChare receiver) {
        return Stream.generate(() -> receiver.mailbox.take(ChareRef.OWN_CONTEXT, Patterns.of(TAG)))
                .takeWhile(Objects::nonNull)
                .map(envelope -> receiver.node.codec().unpack(envelope.open()))
                .toList();
    }

    @Test
    void aMessageThatOvertakesItsReceiversCreationIsNotDropped() {
        ChareRef coming = cluster.nextAddress(1);
        send(coming, "early");
        LocalChare receiver = cluster.create(coming);
        send(coming, "late");
        assertThat(wordsOf(receiver)).containsExactly("early", "late");
        assertThat(deliveries.get(1).dropped()).isZero();
    }

    @Test
    void aMessageForAnEndedChareIsCountedAsDroppedOnThatCharesNode() {
        LocalChare ended = cluster.newChare(1);
        cluster.finish(ended);
        send(ended.ref, "too late");
        assertThat(deliveries).map(Delivery::dropped).containsExactly(0L, 1L, 0L);
    }

    @Test
    void aMessageToAllReachesEachLiveMemberOnceAndIsDroppedForEachEndedOne() {
        CollectionRef array = cluster.newArray(2);
        List.of(2, 3, 5).forEach(index -> cluster.finish(cluster.member(array, index)));
        send(array, "all");
        for (int index : List.of(0, 1, 4)) {
            assertThat(wordsOf(cluster.member(array, index))).containsExactly("all");
        }
        assertThat(deliveries).map(Delivery::dropped).containsExactly(0L, 2L, 1L);
    }
}
