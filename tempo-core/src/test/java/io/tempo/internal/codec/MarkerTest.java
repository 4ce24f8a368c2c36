package io.tempo.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.graph.GraphBuilder;
import com.google.common.graph.MutableGraph;
import io.tempo.TempoException;
import org.junit.jupiter.api.Test;

/** A copy of a static {@code new Object()} would no longer be that constant. */
class MarkerTest {
    private final Codec codec = new Codec(getClass().getClassLoader(), 1 << 20, 100);

    static final class Lazy {
        static final Object UNSET = new Object();
        final Object lock = new Object();
        Object value = UNSET;
    }

    @Test
    void anObjectThatHoldsItsClasssMarkerIsRefusedByTheMarkersName() {
        assertThatThrownBy(() -> codec.encode(new Lazy()))
                .isInstanceOf(TempoException.class)
                .hasMessageContainingAll("Lazy.UNSET", "enum");
    }

    @Test
    void aDirectedGraphOfGuavaIsRefusedAndNotTurnedAround() {
        MutableGraph<Integer> graph = GraphBuilder.directed().build();
        graph.putEdge(1, 2);
        assertThatThrownBy(() -> codec.encode(graph)).isInstanceOf(TempoException.class);
    }

    @Test
    void anyOtherPlainObjectIsCopied() {
        Lazy lazy = new Lazy();
        lazy.value = "set";
        Lazy copy = (Lazy) codec.decode(codec.encode(lazy));
        assertThat(copy.value).isEqualTo("set");
        assertThat(copy.lock).isNotNull().isNotSameAs(lazy.lock);
    }
}
