package io.tempo.samples;

import io.tempo.ArrayProxy;
import io.tempo.ChareProxy;
import io.tempo.CollectionProxy;
import io.tempo.Layout;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Redistribution;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.PrintWriter;
import java.util.Arrays;
import picocli.CommandLine.Command;

/**
 * Couples two models that divide one field differently. Three producers hold the field in blocks. After each step they
 * hand it to the consumers, which hold it in stripes. Every step uses the same plan.
 */
@Command(name = "coupler", description = "Feeds a field from 3 producers to 5 consumers: redistribution.")
public final class Coupler implements Sample {
    private static final int CELLS = 100_000;
    private static final int STRIPE = 4096;
    private static final int PRODUCERS = 3;
    private static final int STEPS = 20;

    private static final Tag<CollectionProxy> PARTNERS = Tag.of("partners");
    private static final Tag<Long> CELLS_IN_PLACE = Tag.of("cells-in-place");

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        Redistribution plan =
                Redistribution.plan(Layout.block(CELLS, PRODUCERS), Layout.blockCyclic(CELLS, elements, STRIPE));
        ChareProxy main = tempo.proxy();
        ArrayProxy consumers = tempo.array(elements, self -> consume(self, plan, main));
        ArrayProxy producers = tempo.array(PRODUCERS, self -> produce(self, plan, consumers));
        tempo.sendAll(consumers, PARTNERS, producers);
        tempo.join(producers);
        tempo.join(consumers);

        long inPlace = tempo.receive(CELLS_IN_PLACE);
        out.println("pieces in the plan = " + plan.pieces().count());
        out.println("cells in place = " + inPlace + " of " + CELLS * STEPS);
        return inPlace == (long) CELLS * STEPS;
    }

    @Override
    public int defaultElements(Tempo tempo) {
        return 5;
    }

    private static void produce(Member self, Redistribution plan, CollectionProxy consumers) {
        for (int step = 0; step < STEPS; step++) {
            plan.send(self, consumers, field(plan.from(), self.index(), step));
        }
    }

    private static void consume(Member self, Redistribution plan, ChareProxy main) {
        CollectionProxy producers = self.receive(PARTNERS);
        double[] received = new double[(int) plan.to().count(self.index())];
        long inPlace = 0;
        for (int step = 0; step < STEPS; step++) {
            plan.receive(self, producers, received);
            if (Arrays.equals(received, field(plan.to(), self.index(), step))) {
                inPlace += received.length;
            }
        }
        self.reduceTo(main, CELLS_IN_PLACE, inPlace, Op.sum());
    }

    /**
     * Returns one owner's cells. Each cell has a different value in each step, so the check finds any misplaced one.
     */
    private static double[] field(Layout layout, int owner, int step) {
        double[] cells = new double[(int) layout.count(owner)];
        Arrays.setAll(cells, cell -> layout.globalOffset(owner, cell) + (double) step / STEPS);
        return cells;
    }
}
