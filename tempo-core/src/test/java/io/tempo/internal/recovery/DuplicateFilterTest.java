package io.tempo.internal.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class DuplicateFilterTest {
    private static final long LIMIT_BYTES = 1 << 20;
    private static final int STEPS = 20;

    private static Channel.Verdict accept(DuplicateFilter filter, Output output) {
        return filter.open(output).accept(output.origin().step(), output.fingerprint());
    }

    @Property(tries = 200, seed = "1")
    void whateverTheRollbacksEachMessageOfTheStepsPassesOnceAndInOrder(@ForAll long seed) {
        Random random = new Random(seed);
        List<List<Output>> sendsByStep = IntStream.range(0, STEPS)
                .mapToObj(step -> Stream.generate(() ->
                                SampleOutputs.message(random.nextInt(2), random.nextInt(2), step, random.nextLong()))
                        .limit(random.nextInt(4))
                        .toList())
                .toList();
        DuplicateFilter filter = new DuplicateFilter(new LogBudget(0, LIMIT_BYTES));
        List<Output> passed = new ArrayList<>();
        int olderCheckpoint = 0;
        int newerCheckpoint = 0;
        for (int step = 0; step < STEPS; ) {
            List<Output> sends = sendsByStep.get(step);
            boolean rollsBack = random.nextInt(5) == 0;
            for (Output output : sends.subList(0, rollsBack ? random.nextInt(sends.size() + 1) : sends.size())) {
                Channel.Verdict verdict = accept(filter, output);
                assertThat(verdict).isIn(Channel.Verdict.NEW, Channel.Verdict.REPEAT);
                if (verdict == Channel.Verdict.NEW) {
                    passed.add(output);
                }
            }
            step++;
            if (rollsBack) {
                newerCheckpoint = random.nextBoolean() ? newerCheckpoint : olderCheckpoint;
                step = newerCheckpoint;
                filter.rollBackTo(step);
            } else if (random.nextInt(3) == 0) {
                assertThat(filter.missingRepeat(step)).isEmpty();
                olderCheckpoint = newerCheckpoint;
                newerCheckpoint = step;
                filter.checkpoint(step, olderCheckpoint);
            }
        }
        assertThat(passed).isEqualTo(sendsByStep.stream().flatMap(List::stream).toList());
    }

    @Test
    void aMessageThatIsNotRepeatedIsMissedOnceItsStepIsOverUnlessATimerSentIt() {
        DuplicateFilter filter = new DuplicateFilter(new LogBudget(0, LIMIT_BYTES));
        accept(filter, SampleOutputs.tick(1, 10));
        accept(filter, SampleOutputs.message(0, 1, 3, 10));
        filter.rollBackTo(0);
        assertThat(filter.missingRepeat(3)).isEmpty();
        assertThat(filter.missingRepeat(4).orElseThrow())
                .contains(SampleOutputs.outsider(1).toString(), "of step 3");
    }

    @Test
    void aChannelIsForgottenAndItsBytesAreFreeOnceNoRollbackCanReachIt() {
        LogBudget budget = new LogBudget(0, LIMIT_BYTES);
        DuplicateFilter filter = new DuplicateFilter(budget);
        Output output = SampleOutputs.message(0, 0, 0, 10);
        accept(filter, output);
        filter.checkpoint(1, 0);
        assertThat(filter.find(output)).isNotNull();
        assertThat(budget.hasRoom(LIMIT_BYTES)).isFalse();
        filter.checkpoint(2, 1);
        assertThat(filter.find(output)).isNull();
        assertThat(budget.hasRoom(LIMIT_BYTES)).isTrue();
    }
}
