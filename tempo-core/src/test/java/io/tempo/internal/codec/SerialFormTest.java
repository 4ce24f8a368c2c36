package io.tempo.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableSet;
import io.tempo.TempoException;
import java.io.Externalizable;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamField;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares with Java's own serialization. Each class shows in {@code toString} all that matters of it. */
@SuppressWarnings({"ReferenceEquality", "UnusedMethod", "UnusedVariable"}) // Serialization calls the hooks.
class SerialFormTest {
    private static final class Renaming implements Serializable {
        private static final ObjectStreamField[] serialPersistentFields = {
            new ObjectStreamField("count", int.class), new ObjectStreamField("items", List.class)
        };
        private int number = 3;
        private List<?> list = new ArrayList<>(List.of(1, 2));

        private void writeObject(ObjectOutputStream out) throws IOException {
            ObjectOutputStream.PutField fields = out.putFields();
            fields.put("count", number);
            fields.put("items", list);
            out.writeFields();
            out.write(new byte[3000]);
            out.writeObject(new int[] {1});
            out.writeObject(List.of("never read"));
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            ObjectInputStream.GetField fields = in.readFields();
            number = fields.get("count", 0);
            list = (List<?>) fields.get("items", null);
            number += in.available() > 0 ? in.readNBytes(4000).length : 0;
        }

        @Override
        public String toString() {
            return number + " " + list;
        }
    }

    private static final class Listing implements Serializable {
        private static final ObjectStreamField[] serialPersistentFields = {new ObjectStreamField("kept", int.class)};
        private transient int kept = 5;

        @Override
        public String toString() {
            return "kept " + kept;
        }
    }

    /** Writes one buffer again and again, and clears it before its hook returns. */
    private static final class Reusing implements Serializable {
        private transient List<String> rows;

        private void writeObject(ObjectOutputStream out) throws IOException {
            int[] buffer = new int[1];
            for (buffer[0] = 1; buffer[0] <= 3; buffer[0]++) {
                out.writeUnshared(buffer);
            }
            out.writeObject(buffer);
            out.writeObject(buffer);
            buffer[0] = 0;
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            rows = new ArrayList<>();
            for (int row = 0; row < 3; row++) {
                rows.add(Arrays.toString((int[]) in.readUnshared()));
            }
            int[] shared = (int[]) in.readObject();
            rows.add(shared[0] + " " + (shared == in.readObject()));
        }

        @Override
        public String toString() {
            return String.valueOf(rows);
        }
    }

    private static final class Proxied implements Serializable {
        private final int number;

        Proxied(int number) {
            this.number = number;
        }

        private record Form(int number) implements Serializable {
            private Object readResolve() {
                return new Proxied(number + 1);
            }
        }

        private Object writeReplace() {
            return new Form(number);
        }

        private void readObject(ObjectInputStream in) throws InvalidObjectException {
            throw new InvalidObjectException("only through the proxy");
        }

        @Override
        public String toString() {
            return "proxied " + number;
        }
    }

    private static final class Vanishing implements Serializable {
        private Object readResolve() {
            return null;
        }
    }

    private static final class Unwritten implements Serializable {
        private Object writeReplace() {
            return null;
        }
    }

    public static final class External implements Externalizable {
        private Object held;
        private long number;

        public External() {}

        @Override
        public void writeExternal(ObjectOutput out) throws IOException {
            out.writeLong(7);
            out.writeObject(new ArrayList<>(List.of(this)));
        }

        @Override
        public void readExternal(ObjectInput in) throws IOException, ClassNotFoundException {
            number = in.readLong();
            held = ((List<?>) in.readObject()).getFirst();
        }

        @Override
        public String toString() {
            return number + " " + (held == this);
        }
    }

    /** A tree whose nodes know their parents, and look at them once all is read. */
    private static final class Family implements Serializable {
        private final List<Family> children = new ArrayList<>();
        private final List<String> log;
        private final Family parent;
        private final int rank;

        Family(Family parent, int rank) {
            this.parent = parent;
            this.rank = rank;
            this.log = parent == null ? new ArrayList<>() : parent.log;
            for (int child = 0; child < 2 && rank < 2; child++) {
                children.add(new Family(this, rank + 1));
            }
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            in.registerValidation(() -> log.add(rank + " " + (parent == null || parent.children.contains(this))), rank);
        }

        @Override
        public String toString() {
            return log.toString();
        }
    }

    static class Unserializable {
        transient String made = "by the constructor";
    }

    private static final class Derived extends Unserializable implements Serializable {
        private transient int dropped = 1;

        @Override
        public String toString() {
            return made + dropped;
        }
    }

    static Stream<Object> javaCopiesThese() {
        Object shared = new ArrayList<>(List.of(1));
        return Stream.of(
                new Renaming(),
                new Listing(),
                new Reusing(),
                new Proxied(1),
                new AtomicReference<>(new Proxied(1)),
                new ArrayList<>(List.of(new Vanishing(), shared, new Unwritten(), shared)),
                new ArrayList<>(List.of(new ArrayList<>(List.of(new Vanishing())), shared, shared)),
                new External(),
                new Family(null, 0),
                new Derived());
    }

    @ParameterizedTest
    @MethodSource("javaCopiesThese")
    void theCopyIsTheOneThatJavaMakes(Object value) throws Exception {
        for (CopyPath path : CopyPath.values()) {
            assertThat(path.copy(value)).hasToString(CopyPath.copyByJava(value).toString());
        }
    }

    private static final class Shy implements Externalizable {
        private Shy() {}

        @Override
        public void writeExternal(ObjectOutput out) {}

        @Override
        public void readExternal(ObjectInput in) {}
    }

    static class Closed {
        private Closed() {}
    }

    private static final class Orphan extends Closed implements Serializable {
        private void readObject(ObjectInputStream in) {}
    }

    private static final class OneWay implements Serializable {
        private Object writeReplace() {
            return "a string";
        }
    }

    private record Holder(OneWay held) implements Serializable {}

    static Stream<Object> javaWritesTheseAndCannotReadThem() {
        return Stream.of(
                new Shy(), new Orphan(), new Holder(new OneWay()), List.of((Object) new OneWay[] {new OneWay()}));
    }

    @ParameterizedTest
    @MethodSource("javaWritesTheseAndCannotReadThem")
    void whatCannotBeRebuiltIsRefusedByTheWriter(Object value) {
        assertThatThrownBy(() -> CopyPath.copyByJava(value)).isInstanceOf(Exception.class);
        for (CopyPath path : CopyPath.values()) {
            assertThatThrownBy(() -> path.write(value))
                    .isInstanceOf(TempoException.class)
                    .hasMessageContaining("Cannot copy");
        }
    }

    private static final class Swallowing implements Serializable {
        private void writeObject(ObjectOutputStream out) throws IOException {
            try {
                out.writeObject(new ArrayList<>(List.of(1, Thread.currentThread())));
            } catch (RuntimeException ignored) {
                out.writeInt(1);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aHookCannotHideARefusal(CopyPath path) {
        assertThatThrownBy(() -> path.write(new Swallowing())).hasMessageContaining("java.lang.Thread");
    }

    private static final class Unreadable implements Serializable {
        private void readObject(ObjectInputStream in) throws IOException {
            throw new InvalidObjectException("never");
        }
    }

    @Test
    void aSaveRunsTheReadHooksOfEachClassOnce() {
        assertThatThrownBy(() -> CopyPath.CHECKPOINT.write(List.of(new Unreadable())))
                .isInstanceOf(TempoException.class)
                .hasMessageContainingAll("Unreadable", "never");
    }

    /** Its key is read after its peers, which lead back to it. */
    private static final class Peer implements Comparable<Peer> {
        Collection<Peer> adjacent;
        final int[] key;

        Peer(int id) {
            key = new int[] {id};
        }

        @Override
        public int compareTo(Peer other) {
            return Arrays.compare(key, other.key);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Peer peer && Arrays.equals(key, peer.key);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(key);
        }
    }

    @ParameterizedTest
    @EnumSource
    void keysInACycleArriveRightOrAreRefusedByTheWriter(CopyPath path) {
        List<Function<List<Peer>, Collection<Peer>>> kinds = List.of(
                Set::copyOf,
                ImmutableSet::copyOf,
                ConcurrentSkipListSet::new,
                peers -> Collections.unmodifiableSet(new HashSet<>(peers)),
                peers -> new java.util.LinkedHashSet<>(peers).reversed());
        int arrived = 0;
        for (Function<List<Peer>, Collection<Peer>> kind : kinds) {
            List<Peer> peers = List.of(new Peer(1), new Peer(2), new Peer(3));
            peers.forEach(peer -> peer.adjacent = kind.apply(peers));
            byte[] bytes;
            try {
                bytes = path.write(peers);
            } catch (TempoException refused) {
                assertThat(refused).hasMessageContaining("HashSet");
                continue;
            }
            for (Object peer : (List<?>) path.read(bytes)) {
                assertThat(((Peer) peer).adjacent.containsAll(peers)).isTrue();
            }
            arrived++;
        }
        assertThat(arrived).isPositive();
    }

    private static final class Link implements Serializable {
        Link next;

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.defaultWriteObject();
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aChainInSerialFormMayBeNearlyAsDeepAsTheLimit(CopyPath path) {
        Link head = null;
        for (int count = 0; count < 490; count++) {
            Link link = new Link();
            link.next = head;
            head = link;
        }
        assertThat(Stream.iterate(path.copy(head), link -> link != null, link -> link.next)
                        .count())
                .isEqualTo(490);
    }

    private static final class Busy extends Exception {
        final Thread holder = Thread.currentThread();
        final Unreadable reason = new Unreadable();
        final List<Object> owners = new ArrayList<>(List.of("a"));

        Busy(Throwable cause) {
            super("busy", cause);
        }
    }

    private static final class Hopeless extends Exception {
        private void writeObject(ObjectOutputStream out) throws IOException {
            throw new IOException("no");
        }
    }

    private static final class Naming extends Exception {
        final Thread holder = Thread.currentThread();

        @Override
        public String getMessage() {
            return "held by a thread that is alive: " + holder.isAlive();
        }
    }

    private static Throwable acrossNodes(Throwable thrown) {
        return CopyPath.codec().decodeFailure(CopyPath.codec().encodeFailure(thrown));
    }

    @Test
    void anExceptionKeepsItsClassAndLosesOnlyTheFieldsThatCannotBeCopied() {
        Busy thrown = new Busy(new IllegalStateException(new Busy(new Hopeless())));
        thrown.addSuppressed(new Busy(thrown));
        thrown.addSuppressed(new Hopeless());
        Throwable copy = acrossNodes(thrown);
        for (Throwable each : List.of(copy, copy.getCause().getCause(), copy.getSuppressed()[0])) {
            assertThat(each).isInstanceOfSatisfying(Busy.class, busy -> {
                assertThat(busy.getMessage()).isEqualTo("busy");
                assertThat(busy.holder).isNull();
                assertThat(busy.reason).isNull();
                assertThat(busy.owners).containsExactly("a");
            });
        }
        assertThat(copy.getStackTrace()).isEqualTo(thrown.getStackTrace());
        assertThat(copy.getSuppressed()[0].getCause()).isSameAs(copy);
        assertThat(copy.getSuppressed()[1]).hasMessageContaining("Hopeless");
        assertThat(copy.getCause().getCause().getCause()).hasMessageContaining("Hopeless");
    }

    @Test
    void anExceptionWhoseMessageNeedsSuchAFieldKeepsItsMessage() {
        assertThat(acrossNodes(new Naming())).hasMessageContainingAll("Naming", "alive: true");
    }

    @ParameterizedTest
    @EnumSource
    void anExceptionThatIsSentAsAValueIsRefusedWithItsField(CopyPath path) {
        assertThatThrownBy(() -> path.write(new Busy(null))).hasMessageContainingAll("Busy.holder", "Thread");
    }
}
