package io.tempo.contract.generator;

import io.tempo.Actors;
import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.Message;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.util.ArrayList;
import java.util.List;

/** The chares that no checkpoint holds and no rollback undoes. They are on nodes 0 and 1. */
record Outside(ChareProxy main, ChareProxy server, ChareProxy relay, ArrayProxy listeners, Actors<Ledger> ledgers) {
    static final Tag<Result.Report> REPORT = Tag.of("report");
    static final Tag<Long> QUESTION = Tag.of("question");
    static final Tag<Long> ANSWER = Tag.of("answer");
    private static final Tag<Message<Long>> RELAYED = Tag.of("relayed");
    private static final Tag<Boolean> DONE = Tag.of("done");
    private static final Tag<List<Result.Report>> HEARD = Tag.of("heard");

    public interface Ledger {
        void add(Result.Report report);

        /** Adds the report, and returns how many of its kind that member has added. */
        long count(Result.Report report);

        List<Result.Report> all();
    }

    private static final class ListLedger implements Ledger {
        private final List<Result.Report> reports = new ArrayList<>();

        @Override
        public void add(Result.Report report) {
            reports.add(report);
        }

        @Override
        public long count(Result.Report report) {
            add(report);
            return reports.stream()
                    .filter(other -> other.array() == report.array()
                            && other.member() == report.member()
                            && other.kind().equals(report.kind()))
                    .count();
        }

        @Override
        public List<Result.Report> all() {
            return reports;
        }
    }

    static Outside start(Tempo tempo) {
        ChareProxy main = tempo.proxy();
        int far = Math.min(1, tempo.nodes() - 1);
        ArraySpec pair = ArraySpec.of(2).placedBy(index -> index * far);
        ChareProxy server = tempo.spawn(
                far,
                self -> self.select()
                        .on(QUESTION, asked -> self.send(asked.source(), ANSWER, 3 * asked.value()))
                        .on(
                                RELAYED,
                                relayed -> self.send(
                                        relayed.value().source(),
                                        ANSWER,
                                        5 * relayed.value().value()))
                        .until(() -> false));
        return new Outside(
                main,
                server,
                tempo.spawn(
                        0,
                        self -> self.select()
                                .on(QUESTION, asked -> self.send(server, RELAYED, asked))
                                .until(() -> false)),
                tempo.array(pair, self -> {
                    self.receive(DONE);
                    self.send(main, HEARD, unreadReports(self));
                }),
                Actors.of(Ledger.class, tempo.array(pair, Actors.serving(self -> new ListLedger()))));
    }

    private static List<Result.Report> unreadReports(Chare self) {
        List<Result.Report> reports = new ArrayList<>();
        while (self.probe(REPORT)) {
            reports.add(self.receive(REPORT));
        }
        return reports;
    }

    /** Ends these chares, and returns all the reports that they received. */
    List<Result.Report> finish(Tempo tempo) {
        List<Result.Report> reports = unreadReports(tempo);
        tempo.sendAll(listeners, DONE, true);
        for (int index = 0; index < 2; index++) {
            reports.addAll(tempo.receive(HEARD));
            reports.addAll(ledgers.at(index).all());
        }
        tempo.stop(server);
        tempo.stop(relay);
        tempo.stop(ledgers.collection());
        reports.sort(Result.Report.ORDER);
        return reports;
    }
}
