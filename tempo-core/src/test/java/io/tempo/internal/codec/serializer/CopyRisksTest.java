package io.tempo.internal.codec.serializer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.junit.jupiter.api.Test;

class CopyRisksTest {
    private record Hooked(int number) {}

    private final CopyRisks risks = new CopyRisks();

    @Test
    void aCollectionThatIsBuiltFromItsElementsNeedsATrialOnlyInACycle() {
        Set<Integer> set = Set.of(1);
        risks.noteBuiltByItsOwnCode(set);
        assertThat(risks.take("value", false)).isNull();

        risks.noteBuiltByItsOwnCode(set);
        assertThat(risks.take("value", true)).containsExactly("value", set);
        assertThat(risks.take("next value", true)).isNull();
    }

    @Test
    void aChangeOfClassPutsTheWholeValueOnTrial() {
        risks.noteChangeOfClass(1, 2);
        assertThat(risks.take("value", false)).isNull();

        risks.noteChangeOfClass(1, "one");
        assertThat(risks.take("value", false)).containsExactly("value");
    }

    @Test
    void hooksAreTriedOnlyOnRequestAndOnceForEachClass() {
        risks.noteHooks(new Hooked(1));
        assertThat(risks.take("value", false)).isNull();

        risks.tryHooks();
        risks.noteHooks(new Hooked(2));
        risks.noteHooks(new Hooked(3));
        assertThat(risks.take("value", false)).containsExactly(new Hooked(2));
    }
}
