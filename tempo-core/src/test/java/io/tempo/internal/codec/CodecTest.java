package io.tempo.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.Grid;
import io.tempo.LimitExceededException;
import io.tempo.Op;
import io.tempo.TempoException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CodecTest {
    private final Codec codec = new Codec(getClass().getClassLoader(), 1 << 20, 100);

    private record Pair(Object first, Object second) {}

    private static final class Labelled extends ArrayList<Object> {
        final String label;

        Labelled(String label) {
            this.label = label;
        }
    }

    private static final class Cached implements Serializable {
        final int number = 7;
        transient String text;

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            text = "rebuilt " + number;
        }
    }

    private static final class Unreadable extends RuntimeException {
        Unreadable() {
            super("why", new ArithmeticException("inner"));
        }

        private Object readResolve() {
            throw new IllegalStateException("not here");
        }
    }

    private static final class Connected extends RuntimeException {
        @SuppressWarnings("unused") // It is there to be refused.
        final Socket socket = new Socket();
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private <T> T overTheWire(T value) {
        // Another instance reads it, as on another node.
        return (T) new Codec(getClass().getClassLoader(), 1 << 20, 100).decode(codec.encode(value));
    }

    static Stream<Object> equalAndOfTheSameClass() {
        return Stream.of(
                "\uD800 half a pair",
                'c',
                (short) 1,
                1.5f,
                Long.MIN_VALUE,
                BigDecimal.TEN,
                LocalDate.of(2020, 2, 29),
                URI.create("file:/a"),
                Path.of("a", "b"),
                Optional.of(List.of(1)),
                OptionalInt.empty(),
                Set.of(1, 2, 3),
                Map.of("a", List.of()),
                Stream.of(1, null).toList(),
                Collections.nCopies(3, "x"),
                Collections.synchronizedMap(new HashMap<>(Map.of(1, 2))),
                EnumSet.of(TimeUnit.DAYS),
                new LinkedHashMap<>(Map.of(1, new Pair(1, null))),
                BitSet.valueOf(new long[] {5}),
                new ConcurrentHashMap<>(Map.of(1, 2)),
                String.class,
                void.class,
                UTF_8,
                new Pair(new boolean[0].getClass(), Grid.of(2, 3)));
    }

    @ParameterizedTest
    @MethodSource("equalAndOfTheSameClass")
    void aValueArrivesEqualAndInItsClass(Object value) {
        assertThat(overTheWire(value)).isEqualTo(value).hasSameClassAs(value);
        assertThat(codec.copy(value)).isEqualTo(value).hasSameClassAs(value);
    }

    @Test
    void everyKindOfPrimitiveArrayArrivesAloneAndInsideAValue() {
        Object[] arrays = {
            new double[] {-0.0, Double.NaN},
            new int[] {-1},
            new long[] {1L << 40},
            new byte[] {-1},
            new float[] {1.5f},
            new short[] {-2},
            new char[] {'x'},
            new boolean[] {true, false},
            new int[0]
        };
        assertThat(Objects.deepEquals(overTheWire(arrays), arrays)).isTrue();
        assertThat(Objects.deepEquals(
                        Arrays.stream(arrays).map(this::overTheWire).toArray(), arrays))
                .isTrue();
    }

    @Test
    @SuppressWarnings("JdkObsolete")
    void everyCollectionOfTheJdkArrivesFitForUse() {
        List<Supplier<Collection<Integer>>> kinds = List.of(
                ArrayList::new,
                java.util.LinkedList::new,
                ArrayDeque::new,
                java.util.Vector::new,
                java.util.Stack::new,
                PriorityQueue::new,
                HashSet::new,
                LinkedHashSet::new,
                TreeSet::new,
                ConcurrentLinkedQueue::new,
                java.util.concurrent.ConcurrentLinkedDeque::new,
                java.util.concurrent.ConcurrentSkipListSet::new,
                java.util.concurrent.CopyOnWriteArrayList::new,
                ConcurrentHashMap::newKeySet);
        for (Supplier<Collection<Integer>> kind : kinds) {
            Collection<Integer> empty = overTheWire(kind.get());
            empty.addAll(List.of(1, 2));
            Collection<Integer> filled = overTheWire(empty);
            filled.add(3);
            assertThat(filled).hasSameClassAs(kind.get()).containsExactly(1, 2, 3);
        }
    }

    @Test
    void aHashTableKeepsItsOrderWhateverItsHistoryAndAsItGrowsOn() {
        List<Supplier<Map<Integer, Integer>>> kinds = List.of(
                HashMap::new, () -> new HashMap<>(4096), ConcurrentHashMap::new, () -> new ConcurrentHashMap<>(4096));
        for (Supplier<Map<Integer, Integer>> kind : kinds) {
            Map<Integer, Integer> map = kind.get();
            new Random(1).ints(1000, 0, 5000).forEach(key -> map.put(key, key));
            Set<Integer> set = new HashSet<>(map.keySet());
            Stream.of(map.keySet(), set).forEach(keys -> keys.removeIf(key -> key % 37 != 0));
            Map<Integer, Integer> copy = overTheWire(map);
            new Random(2).ints(50, 0, 5000).forEach(key -> Stream.of(map, copy).forEach(each -> each.put(key, key)));
            assertThat(copy.keySet()).containsExactlyElementsOf(map.keySet());
            assertThat(overTheWire(set)).containsExactlyElementsOf(set);
        }
    }

    @Test
    void viewsArriveWithTheirContents() {
        Map<String, Integer> map = new TreeMap<>(Map.of("a", 1, "b", 2));
        assertThat(overTheWire(map.keySet())).containsExactly("a", "b");
        assertThat(overTheWire(map.values())).containsExactly(1, 2);
        assertThat(overTheWire(map.entrySet())).isEqualTo(map.entrySet());
        assertThat(overTheWire(Map.entry("a", 1))).isEqualTo(Map.entry("a", 1));
        assertThat(overTheWire(Pattern.compile("a+")).matcher("aa").matches()).isTrue();
        assertThat(overTheWire(new AtomicLong(3))).hasValue(3);
    }

    @Test
    void aClassKeepsItsExtraFieldsAndItsOwnSerialForm() {
        Labelled list = new Labelled("kept");
        list.add(new Pair(1, 2));
        assertThat(overTheWire(list).label).isEqualTo("kept");
        assertThat(overTheWire(list)).containsExactly(new Pair(1, 2));
        assertThat(overTheWire(new Cached()).text).isEqualTo("rebuilt 7");
    }

    private static final class Vertex implements Comparable<Vertex> {
        final Set<Vertex> adjacent = new HashSet<>();
        final Map<Vertex, Integer> by = new TreeMap<>();
        final List<Integer> key;

        Vertex(int id) {
            key = List.of(id);
        }

        @Override
        public int compareTo(Vertex other) {
            return key.getFirst().compareTo(other.key.getFirst());
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Vertex vertex && key.equals(vertex.key);
        }

        @Override
        public int hashCode() {
            return key.hashCode();
        }
    }

    @Test
    void aCycleThroughHashedAndSortedContainersArrivesWhole() {
        List<Vertex> triangle = List.of(new Vertex(1), new Vertex(2), new Vertex(3));
        for (Vertex from : triangle) {
            triangle.stream().filter(to -> !to.equals(from)).forEach(to -> {
                from.adjacent.add(to);
                from.by.put(to, 1);
            });
        }
        List<Vertex> copy = overTheWire(triangle);
        for (int at = 0; at < 3; at++) {
            assertThat(copy.get(at).adjacent.containsAll(triangle.get(at).adjacent))
                    .isTrue();
            assertThat(copy.get(at).by).isEqualTo(triangle.get(at).by);
        }
    }

    private static class Base {
        final int inherited;

        Base(int inherited) {
            this.inherited = inherited;
        }
    }

    private static final class Resolved extends Base implements Serializable {
        Resolved(int inherited) {
            super(inherited);
        }

        private Object readResolve() {
            return new Resolved(inherited + 1);
        }
    }

    @Test
    void readResolveSeesInheritedFieldsAndAnAccessOrderStays() {
        Resolved shared = new Resolved(7);
        Pair copy = overTheWire(new Pair(shared, shared));
        assertThat(((Resolved) copy.first()).inherited).isEqualTo(8);
        assertThat(copy.second()).isSameAs(copy.first());
        Map<Integer, Integer> recent = new LinkedHashMap<>(4, 1, true);
        recent.putAll(new TreeMap<>(Map.of(1, 1, 2, 2)));
        Map<Integer, Integer> arrived = overTheWire(recent);
        assertThat(arrived.get(1)).isEqualTo(1);
        assertThat(arrived.keySet()).containsExactly(2, 1);
    }

    @Test
    void onlyWhatNobodyCanChangeIsShared() {
        Pair immutable = new Pair("a", List.of(new Pair(1, TimeUnit.DAYS)));
        assertThat(codec.copy(immutable)).isSameAs(immutable);
        int[] array = {1};
        Pair copy = (Pair) codec.copy(new Pair(List.of(array), array));
        assertThat(copy.second()).isNotSameAs(array).isSameAs(((List<?>) copy.first()).getFirst());
    }

    @Test
    void aLambdaTakesItsCapturesAlongAndANonSerializableOneIsRefused() {
        Pair captured = new Pair(new int[] {4}, null);
        Op<Integer> op = (a, b) -> a + b + ((int[]) captured.first())[0];
        assertThat(overTheWire(op).apply(1, 2)).isEqualTo(7);
        Runnable plain = () -> {};
        assertThatThrownBy(() -> codec.encode(new Pair(1, plain)))
                .hasMessageContainingAll("Pair.second", "lambda", "Serializable");
    }

    @Test
    void aValuePastTheSizeLimitIsRefusedOnEveryPath() {
        for (Object large : List.of(new long[1 << 18], new Pair(new long[1 << 18], null), "x".repeat(2 << 20))) {
            assertThatThrownBy(() -> codec.pack(large))
                    .isInstanceOf(LimitExceededException.class)
                    .hasMessageContaining("tempo.limits.message-size");
            assertThatThrownBy(() -> codec.encode(large)).isInstanceOf(LimitExceededException.class);
        }
        assertThat(overTheWire("still works")).isEqualTo("still works");
    }

    @Test
    void aValueThatFailsToDecodeThrowsAtTheReceiver() {
        Object packed = codec.pack(new Unreadable());
        assertThatThrownBy(() -> codec.unpack(packed))
                .isInstanceOf(TempoException.class)
                .hasMessageContaining("not here");
    }

    @Test
    void aFailureThatCannotBeRebuiltGetsAStandIn() {
        Throwable unreadable = new Unreadable();
        Throwable standIn = codec.decodeFailure(codec.encodeFailure(unreadable));
        assertThat(standIn).hasMessageContainingAll("Unreadable", "why").cause().hasMessageContaining("inner");
        assertThat(standIn.getStackTrace()).isEqualTo(unreadable.getStackTrace());
        assertThat(codec.decodeFailure(codec.encodeFailure(new Connected()))).isInstanceOf(Connected.class);
    }
}
