package io.tempo.benchmarks;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.bulk.ArrayPool;
import io.tempo.internal.bulk.Shape;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.trace.Recorder;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.J_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The races of what is divided into stripes, under jcstress. An outcome that is not listed fails the run. */
public final class StripeRaces {
    private StripeRaces() {}

    /** Two chares on different stripes record nine events, with room for eight. */
    @JCStressTest
    @Outcome(id = "1", expect = Expect.ACCEPTABLE, desc = "exactly one is dropped")
    @State
    public static class EventLimit {
        private static final Id ARRAY = new Id(1, 0, 1, Id.Kind.ARRAY, "grid");
        private static final Tag<Object> TAG = Tag.of("tag");

        private final Recorder recorder = new Recorder(() -> 1, 1, 8, 2);

        private void send(int member, int events) {
            ChareRef chare = new ChareRef(ARRAY, member, ChareRef.OWN_CONTEXT, 0);
            for (int event = 0; event < events; event++) {
                recorder.sent(chare, chare, TAG, 8);
            }
        }

        @Actor
        public void few() {
            send(0, 2);
        }

        @Actor
        public void many() {
            send(1, 7);
        }

        @Arbiter
        public void count(J_Result result) {
            result.r1 = recorder.finish().dropped();
        }
    }

    /** Two threads copy values through the same pool of Kryos. */
    @JCStressTest
    @Outcome(id = "true, true", expect = Expect.ACCEPTABLE, desc = "each gets its own value back")
    @State
    public static class KryoLending {
        private static final Codec CODEC = new Codec(StripeRaces.class.getClassLoader(), 1 << 20, 100);

        private static boolean copies(List<String> value) {
            return value.equals(CODEC.copy(new ArrayList<>(value)));
        }

        @Actor
        public void first(ZZ_Result result) {
            result.r1 = copies(List.of("a", "b"));
        }

        @Actor
        public void second(ZZ_Result result) {
            result.r2 = copies(List.of("three"));
        }
    }

    /** Two threads want the one array in the pool. */
    @JCStressTest
    @Outcome(
            id = {"true, false", "false, true"},
            expect = Expect.ACCEPTABLE,
            desc = "exactly one gets it")
    @State
    public static class ArrayLending {
        private static final Shape SHAPE = Shape.flat(PrimitiveArray.LONGS, 512);

        private final ArrayPool pool = new ArrayPool();
        private final Object array = SHAPE.newValue();

        public ArrayLending() {
            pool.recycle(array);
        }

        @Actor
        public void first(ZZ_Result result) {
            result.r1 = array.equals(pool.take(SHAPE));
        }

        @Actor
        public void second(ZZ_Result result) {
            result.r2 = array.equals(pool.take(SHAPE));
        }
    }
}
