package io.tempo.simulator;

import io.tempo.Body;
import io.tempo.Computation;
import io.tempo.Element;
import io.tempo.Pending;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An element for the tests of stored arrays and of idle elements. */
interface Account {
    /** Appends an entry, and returns the list itself. */
    List<Long> add(long entry);

    void addLater(long entry);

    Pending<List<Long>> addAsync(long entry);

    /** Appends an entry, and then runs some code. */
    void addAndRun(long entry, Body<Element<Long, Account>> code) throws Exception;

    /** As {@link #addAndRun}, with a result. */
    <R> R addAndCompute(long entry, Computation<Element<Long, Account>, R> code) throws Exception;

    <R> R compute(Computation<Element<Long, Account>, R> code) throws Exception;

    void keep(Computation<Element<Long, Account>, Object> maker) throws Exception;

    Object kept();

    List<Long> entries();

    /** The plain implementation. */
    class Simple implements Account {
        final Element<Long, Account> self;
        private final List<Long> entries = new ArrayList<>();
        private Object kept;

        Simple(Element<Long, Account> self) {
            this.self = self;
        }

        @Override
        public List<Long> add(long entry) {
            entries.add(entry);
            return entries;
        }

        @Override
        public Pending<List<Long>> addAsync(long entry) {
            return Pending.of(add(entry));
        }

        @Override
        public void addLater(long entry) {
            entries.add(entry);
        }

        @Override
        public void addAndRun(long entry, Body<Element<Long, Account>> code) throws Exception {
            entries.add(entry);
            code.run(self);
        }

        @Override
        public <R> R addAndCompute(long entry, Computation<Element<Long, Account>, R> code) throws Exception {
            entries.add(entry);
            return code.run(self);
        }

        @Override
        public <R> R compute(Computation<Element<Long, Account>, R> code) throws Exception {
            return code.run(self);
        }

        @Override
        public void keep(Computation<Element<Long, Account>, Object> maker) throws Exception {
            kept = maker.run(self);
        }

        @Override
        public Object kept() {
            return kept;
        }

        @Override
        public List<Long> entries() {
            return entries;
        }
    }

    /** Notes the key of each object that is closed. All simulated nodes share the list. */
    final class Closing extends Simple implements AutoCloseable {
        static final List<Long> CLOSED = new CopyOnWriteArrayList<>();

        Closing(Element<Long, Account> self) {
            super(self);
        }

        @Override
        public void close() {
            CLOSED.add(self.key());
            if (entries().contains(-1L)) {
                throw new IllegalStateException("cannot close");
            }
            entries().clear();
        }
    }
}
