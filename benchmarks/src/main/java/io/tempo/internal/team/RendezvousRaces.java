package io.tempo.internal.team;

import com.typesafe.config.ConfigFactory;
import io.tempo.Op;
import io.tempo.internal.address.Placement;
import io.tempo.internal.address.RankMap;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.collective.Barrier;
import io.tempo.internal.collective.base.AlgorithmTable;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.settings.Settings;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.function.BooleanSupplier;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** The races in which members meet, under jcstress. It is in this package because the classes under test are not public. */
public final class RendezvousRaces {
    private static final ClassLoader LOADER = RendezvousRaces.class.getClassLoader();
    private static final Scheduler SCHEDULER = Scheduler.onVirtualThreads(Instant.EPOCH);
    private static final long PATIENCE_NANOS = 5_000_000_000L;
    private static final int LED = 1;
    private static final int RELEASED = 2;
    private static final int TIMED_OUT = 3;

    private static final LocalRank RANK = new LocalRank(
            new Codec(LOADER, 1 << 20, 100),
            new AlgorithmTable(Settings.load(ConfigFactory.empty(), LOADER)),
            new RankMap(new Placement.Blocks(4, 1)),
            0);

    /** Two blocks of two members. */
    private static final TreeShape SHAPE = new TreeShape(4, 2);

    /** Spins so briefly that it often gives up just as the other member comes. */
    private static final Strand IMPATIENT =
            (Strand) Proxy.newProxyInstance(LOADER, new Class<?>[] {Strand.class}, (proxy, method, arguments) -> {
                BooleanSupplier ready = (BooleanSupplier) arguments[0];
                for (int attempt = 0; attempt < 4 && !ready.getAsBoolean(); attempt++) {
                    Thread.onSpinWait();
                }
                return ready.getAsBoolean();
            });

    private RendezvousRaces() {}

    /** The last members of two blocks arrive at once. One parks while the other concludes the call. */
    @JCStressTest
    @Outcome(
            id = {"1, 2", "2, 1"},
            expect = Expect.ACCEPTABLE,
            desc = "one leads, and the other is released before its timeout")
    @State
    public static class OneLeaderAndNoLostWakeUp {
        private final CombiningTree tree = new CombiningTree(SHAPE);
        private volatile boolean isOver;

        @Actor
        public void firstBlock(II_Result result) {
            result.r1 = runBlock(0);
        }

        @Actor
        public void secondBlock(II_Result result) {
            result.r2 = runBlock(2);
        }

        private int runBlock(int firstSlot) {
            int slot = firstSlot + 1;
            tree.arrive(firstSlot, new Barrier(RANK, Barrier.BLOCKING));
            TreeShape.Node waitsAt = tree.arrive(slot, new Barrier(RANK, Barrier.BLOCKING));
            if (waitsAt == null) {
                boolean seesAll = tree.partIn(2 - firstSlot) != null && tree.partIn(3 - firstSlot) != null;
                isOver = true;
                tree.release(slot, null);
                return seesAll ? LED : 0;
            }
            Strand strand = SCHEDULER.borrowedStrand();
            long deadline = SCHEDULER.nowNanos() + PATIENCE_NANOS;
            tree.willPark(slot, waitsAt, strand);
            while (!isOver && SCHEDULER.nowNanos() < deadline) {
                strand.park(() -> "", deadline);
            }
            return SCHEDULER.nowNanos() < deadline ? RELEASED : TIMED_OUT;
        }
    }

    /** One member gives up its spin as the other arrives. */
    @JCStressTest
    @Outcome(id = "3, 3", expect = Expect.ACCEPTABLE, desc = "both have the sum")
    @Outcome(id = "0, 0", expect = Expect.ACCEPTABLE, desc = "both fall back")
    @State
    public static class BothFallBackOrNeither {
        private final SpinAllreduce spin = new SpinAllreduce(2);

        @Actor
        public void first(II_Result result) {
            result.r1 = sum(0);
        }

        @Actor
        public void second(II_Result result) {
            result.r2 = sum(1);
        }

        private int sum(int slot) {
            return spin.allreduce(IMPATIENT, slot, 1, slot + 1, Op.sum(), false) instanceof Integer sum ? sum : 0;
        }
    }
}
