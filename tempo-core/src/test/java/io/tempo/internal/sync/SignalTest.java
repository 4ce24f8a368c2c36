package io.tempo.internal.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SignalTest {
    private final Signal<String> signal = new Signal<>();
    private final List<String> heard = new ArrayList<>();

    @Test
    void onlyTheFirstValueCountsAndALateListenerGetsItAtOnce() {
        signal.subscribe(heard::add);
        signal.fire("first");
        signal.fire("second");
        signal.subscribe(heard::add);
        assertThat(heard).containsExactly("first", "first");
    }

    @Test
    void aListenerThatComesDuringTheFiringRunsAfterAllEarlierOnes() {
        signal.subscribe(value -> {
            signal.subscribe(same -> heard.add("third"));
            heard.add("first");
        });
        signal.subscribe(value -> heard.add("second"));
        signal.fire("go");
        assertThat(heard).containsExactly("first", "second", "third");
    }

    @Property(tries = 100, seed = "1")
    void exactlyTheListenersThatAreNotCancelledRunInTheirOrder(@ForAll long seed) {
        Random random = new Random(seed);
        Signal<String> fresh = new Signal<>();
        List<Signal<String>.Subscription> subscriptions = new ArrayList<>();
        List<Integer> expected = new ArrayList<>();
        List<Integer> ran = new ArrayList<>();
        for (int action = 0; action < 30; action++) {
            if (subscriptions.isEmpty() || random.nextBoolean()) {
                int number = subscriptions.size();
                subscriptions.add(fresh.subscribe(value -> ran.add(number)));
                expected.add(number);
            } else {
                int number = random.nextInt(subscriptions.size());
                subscriptions.get(number).cancel();
                expected.remove(Integer.valueOf(number));
            }
        }
        fresh.fire("go");
        assertThat(ran).isEqualTo(expected);
    }

    @Test
    void aListenerThatRunsOutOfHeapDoesNotLeaveTheOthersWaiting() {
        signal.subscribe(value -> {
            throw new OutOfMemoryError("made up");
        });
        signal.subscribe(heard::add);
        assertThatThrownBy(() -> signal.fire("go")).hasMessage("made up");
        assertThat(heard).containsExactly("go");
    }

    @Test
    void allFiresAfterTheLastSignalWithTheValuesInTheOrderGiven() {
        Signal<List<String>> all = Signal.all(List.of(signal, Signal.fired("early")));
        assertThat(all.hasFired()).isFalse();
        signal.fire("late");
        assertThat(all.value()).containsExactly("late", "early");
        assertThat(Signal.<String>all(List.of()).value()).isEmpty();
    }
}
