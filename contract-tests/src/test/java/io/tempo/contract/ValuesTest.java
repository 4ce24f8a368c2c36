package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArrayProxy;
import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.Computation;
import io.tempo.GroupProxy;
import io.tempo.LimitExceededException;
import io.tempo.Message;
import io.tempo.Tag;
import io.tempo.TempoException;
import io.tempo.TempoProxy;
import java.io.IOException;
import java.net.Socket;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ValuesTest extends Contract {
    private static final Tag<Object> VALUE = Tag.of("value");
    private static final Tag<int[]> INTS = Tag.of("ints");

    @SuppressWarnings("ArrayRecordComponent")
    record Sample(String name, int[] counts) {}

    record Holder(List<Object> items) {}

    static final class Point {
        final int x;

        Point(int x) {
            this.x = x;
        }
    }

    static final class Link {
        Link other;
        Object cargo;
    }

    /** Returns what comes back from a chare on the far node that sends back what it gets. */
    private Object echo(Object value) {
        ChareProxy echo = tempo.spawn(far, self -> {
            Message<Object> message = self.receiveMessage(VALUE);
            self.send(message.source(), VALUE, message.value());
        });
        try {
            tempo.send(echo, VALUE, value);
            return tempo.receive(VALUE.from(echo));
        } finally {
            tempo.stop(echo);
        }
    }

    @Test
    void theReceiverGetsTheValueAsItWasAtTheCall() {
        ArrayProxy receivers = tempo.array(4, self -> {
            self.receive(GO);
            assertThat(self.receive(INTS)).containsExactly(1, 2, 3);
            assertThat(((Sample) self.receive(VALUE)).counts()).containsExactly(1, 2, 3);
            int[] own = self.receive(INTS);
            own[0] += self.index();
            self.barrier();
            assertThat(own).containsExactly(1 + self.index(), 2, 3);
        });
        int[] counts = {1, 2, 3};
        for (ChareProxy receiver : receivers) {
            tempo.send(receiver, INTS, counts);
            tempo.send(receiver, VALUE, new Sample("s", counts));
        }
        tempo.sendAll(receivers, INTS, counts);
        Arrays.fill(counts, 9);
        tempo.sendAll(receivers, GO, true);
        tempo.join(receivers);
    }

    @Test
    void aResultIsACopyToo() {
        int[] captured = {1};
        int[] result = tempo.fork(self -> captured).await();
        assertThat(result).isNotSameAs(captured).containsExactly(1);
    }

    @Test
    void aLocalTransferHandsOverTheVeryObjectUnchecked() {
        Thread uncopyable = Thread.currentThread();
        tempo.transfer(tempo.proxy(), VALUE, uncopyable);
        assertThat(tempo.receive(VALUE)).isSameAs(uncopyable);
    }

    @Test
    void ordinaryValuesArriveEqual() {
        TreeMap<String, Integer> reversed = new TreeMap<>(Comparator.reverseOrder());
        reversed.putAll(Map.of("a", 1, "b", 2));
        List<Object> values = Arrays.asList(
                null,
                -0.0,
                "text",
                new Holder(List.of(1, "two")),
                List.of(1, 2, 3),
                Collections.unmodifiableList(new ArrayList<>(List.of(1, 2))),
                new ArrayList<>(List.of(1, 2, 3, 4)).subList(1, 3),
                reversed,
                new EnumMap<>(Map.of(DayOfWeek.MONDAY, 1)),
                new UUID(1, 2),
                NUMBER.at(3),
                new long[][] {{1}, {}, {2, 3}});
        for (Object value : values) {
            assertThat(echo(value)).isEqualTo(value);
        }
        assertThat(((TreeMap<?, ?>) echo(reversed)).firstKey()).isEqualTo("b");
        assertThat(((Point) echo(new Point(4))).x).isEqualTo(4);
        assertThat((Throwable) echo(new IOException("outer", new ArithmeticException("inner"))))
                .isExactlyInstanceOf(IOException.class)
                .hasMessage("outer")
                .hasRootCauseExactlyInstanceOf(ArithmeticException.class);
    }

    @Test
    void aCycleArrivesAsACycle() {
        Link parent = new Link();
        parent.other = new Link();
        parent.other.other = parent;
        Link copy = (Link) echo(parent);
        assertThat(copy).isNotSameAs(parent).isNotSameAs(copy.other).isSameAs(copy.other.other);
    }

    @Test
    void proxiesCanBeSentAndStayEqual() {
        ArrayProxy array = tempo.array(5, self -> {});
        GroupProxy group = tempo.group(self -> {});
        for (TempoProxy proxy : List.of(array, group, array.at(4), tempo.proxy())) {
            assertThat(echo(proxy)).isEqualTo(proxy).hasSameHashCodeAs(proxy).hasSameClassAs(proxy);
        }
        assertThat(((ArrayProxy) echo(array)).indexOf((ChareProxy) echo(array.at(3))))
                .isEqualTo(3);
        assertThat(array.indexOf(group.at(0))).isEqualTo(-1);
    }

    @Test
    void aValueThatCannotBeCopiedIsRefusedAtTheSenderAndNothingIsSent() throws IOException {
        ArrayProxy receivers =
                tempo.array(3, self -> assertThat(self.receive(VALUE)).isEqualTo("first"));
        try (Socket socket = new Socket()) {
            for (Object cargo : List.of(socket, Thread.currentThread(), tempo)) {
                Link link = new Link();
                link.cargo = cargo;
                assertThatThrownBy(() -> tempo.send(receivers.at(2), VALUE, link))
                        .isInstanceOf(TempoException.class)
                        .hasMessageContainingAll(cargo.getClass().getSimpleName(), "cargo");
                assertThatThrownBy(() -> tempo.sendAll(receivers, VALUE, link)).isInstanceOf(TempoException.class);
            }
        }
        tempo.sendAll(receivers, VALUE, "first");
        tempo.join(receivers);
    }

    @Test
    void aDeepChainAndACycleThroughARecordAreRefusedByName() {
        Link chain = new Link();
        for (Link link = chain; link.cargo == null || (int) link.cargo < 100_000; link = link.other) {
            link.other = new Link();
            link.other.cargo = link.cargo == null ? 1 : (int) link.cargo + 1;
        }
        assertThatThrownBy(() -> echo(chain))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContainingAll("Link", "tempo.limits.nesting-depth");

        Holder cycle = new Holder(new ArrayList<>());
        cycle.items().add(cycle);
        assertThatThrownBy(() -> echo(cycle)).isInstanceOf(TempoException.class).hasMessageContaining("Holder");
    }

    @Test
    void aBodyIsCheckedOnlyWhenItCrossesNodes() {
        Thread uncopyable = Thread.currentThread();
        Computation<Chare, String> body = self -> uncopyable.getName();
        assertThat(tempo.fork(body).await()).isEqualTo(uncopyable.getName());
        if (far != 0) {
            assertThatThrownBy(() -> tempo.fork(far, body))
                    .isInstanceOf(TempoException.class)
                    .hasMessageContaining("Thread");
            assertThatThrownBy(() -> tempo.compute(3, body)).isInstanceOf(TempoException.class);
        }
    }
}
