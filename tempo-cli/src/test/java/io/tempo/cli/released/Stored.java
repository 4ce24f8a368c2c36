package io.tempo.cli.released;

import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.Computation;
import io.tempo.Layout;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Pending;
import io.tempo.Redistribution;
import io.tempo.Steps;
import io.tempo.Tag;
import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** The user's classes in the stored checkpoints. The files hold their names and fields, so do not change those. */
final class Stored {
    static final int MEMBERS = 3;
    static final int RING_MEMBERS = 4;
    static final Tag<Object> KEPT = Tag.of("kept");
    static final Tag<Long> PASSED = Tag.of("passed");
    static final Redistribution PLAN = Redistribution.plan(Layout.block(9, MEMBERS), Layout.blockCyclic(9, MEMBERS, 1));

    private Stored() {}

    /** The array whose state is the named values. */
    static Steps<Map<String, Object>, Map<String, Object>> values(Computation<Member, Map<String, Object>> start) {
        return Steps.of(3, start, (self, values, step) -> values);
    }

    /** Each step reads the message of the step before, so every checkpoint holds unread ones. */
    static Steps<Long, Long> ring(int steps, long factor) {
        return Steps.<Long>of(steps, self -> pass(self, self.index()), (self, value, step) -> {
            return pass(self, factor * value + self.receive(PASSED) + step);
        });
    }

    private static long pass(Member self, long value) {
        self.send((self.index() + 1) % self.size(), PASSED, value);
        return value;
    }

    static Op<Integer> plusOffset(int offset) {
        return (left, right) -> left + right + offset;
    }

    public interface Journal {
        void add(String entry, int[] numbers);

        Pending<Integer> count();

        List<String> entries();

        void close();
    }

    /** Its {@code close} throws, which is the one way for a member to stop serving and go on. */
    static final class ListJournal implements Journal {
        private final List<String> entries = new ArrayList<>();

        @Override
        public void add(String entry, int[] numbers) {
            entries.add(entry + numbers[0]);
        }

        @Override
        public Pending<Integer> count() {
            return Pending.of(entries.size());
        }

        @Override
        public List<String> entries() {
            return entries;
        }

        @Override
        public void close() {
            throw new IllegalStateException("closed with " + entries);
        }
    }

    record NewJournal() implements Computation<Chare, Journal> {
        @Override
        public Journal run(Chare self) {
            return new ListJournal();
        }
    }

    /** Throws until it receives true, and then answers. */
    record Picky(ChareProxy listener) implements Body<Chare> {
        @Override
        public void run(Chare self) {
            if (!self.receive(KEPT).equals(true)) {
                throw new IllegalStateException("expected by the test");
            }
            self.send(listener, KEPT, "content");
        }
    }

    record StartAtIndex() implements Computation<Member, Long> {
        @Override
        public Long run(Member self) {
            return (long) self.index();
        }
    }

    record AddTen() implements Steps.Step<Long> {
        @Override
        public Long run(Member self, Long state, long step) {
            return state + 10;
        }
    }

    record OnNode(int node) implements IntUnaryOperator {
        @Override
        public int applyAsInt(int index) {
            return index == 0 ? 0 : node;
        }
    }

    /** It declares no {@code serialVersionUID}. */
    static final class WithHooks implements Serializable {
        final Layout layout;
        transient int written;

        WithHooks(Layout layout, int written) {
            this.layout = layout;
            this.written = written;
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.defaultWriteObject();
            out.writeInt(written);
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            written = in.readInt();
        }
    }

    public static final class External implements Externalizable {
        private static final long serialVersionUID = 1;

        Object content;

        public External() {}

        @Override
        public void writeExternal(ObjectOutput out) throws IOException {
            out.writeObject(content);
        }

        @Override
        public void readExternal(ObjectInput in) throws IOException, ClassNotFoundException {
            content = in.readObject();
        }
    }

    static final class Replaced implements Serializable {
        private static final long serialVersionUID = 1;

        final int number;

        Replaced(int number) {
            this.number = number;
        }

        private Object writeReplace() {
            return new Replacement(String.valueOf(number));
        }
    }

    record Replacement(String digits) implements Serializable {
        private Object readResolve() {
            return new Replaced(Integer.parseInt(digits));
        }
    }

    static final class OwnException extends Exception {
        private static final long serialVersionUID = 1;

        final ChareProxy blamed;

        OwnException(ChareProxy blamed, Throwable cause) {
            super("own", cause);
            this.blamed = blamed;
        }
    }
}
