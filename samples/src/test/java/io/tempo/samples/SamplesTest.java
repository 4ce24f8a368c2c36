package io.tempo.samples;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The expected lines are published figures or closed forms, so they also test each sample's own verification. */
class SamplesTest {
    @ParameterizedTest(name = "{0} on {1} members")
    @CsvSource(delimiter = '|', textBlock = """
            ring              | 1    | token = 0
            ring              | 1000 | token = 499500
            pi                | 1    | pi = 3.1415926536
            pi                | 7    | pi = 3.1415926536
            farm              | 1    | primes below 1000000 = 78498
            farm              | 300  | primes below 1000000 = 78498
            stencil           | 1    | norm = 22.00000000
            stencil           | 1100 | norm = 22.00000000
            stencil --class W | 7    | norm = 22.00000000
            ep                | 1    | pairs = 13176389
            ep                | 7    | pairs = 13176389
            ep --class W      | 3    | pairs = 26354769
            cg                | 1    | zeta = 8.5971775078648
            cg                | 3    | zeta = 8.5971775078648
            cg                | 37   | zeta = 8.5971775078648
            cg --class W      | 2    | zeta = 10.36259508712
            is                | 1    | ranks as published = 50 of 50
            is                | 150  | ranks as published = 50 of 50
            is --class W      | 5    | ranks as published = 50 of 50
            mg                | 1    | norm = 5.30770700
            mg                | 3    | norm = 5.30770700
            mg                | 8    | norm = 5.30770700
            mg                | 37   | norm = 5.30770700
            mg --class W      | 2    | norm = 6.46732937
            ft                | 1    | checksum 6 = 554.26834119
            ft                | 3    | checksum 6 = 554.26834119
            ft                | 70   | checksum 6 = 554.26834119
            ft --class W      | 37   | checksum 6 = 550.41597345
            wordcount         | 5    | words = 13
            coupler           | 5    | cells in place = 2000000 of 2000000
            coupler           | 30   | cells in place = 2000000 of 2000000
            jacobi --size 40  | 1    | steps = 1000
            jacobi --size 3   | 7    | steps = 1000
            imbalanced --steps 2 | 3 | spread evenly
            bfs               | 1    | valid searches = 64 of 64
            bfs               | 7    | valid searches = 64 of 64
            philosophers      | 1    | meals = 100
            philosophers      | 5    | meals = 500
            queens            | 1    | solutions for 12 queens = 14200
            queens --class W  | 500  | solutions for 14 queens = 365596
            uts               | 1000 | nodes = 4130071, leaves = 3305118
            uts --tree T5     | 50   | nodes = 4147582, leaves = 2181318
            bank              | 1    | total = 100, restarts = 1
            bank              | 10   | total = 1000, restarts = 1
            amr --depth 3 --steps 40 | 1 | dye lost = 0
            amr --depth 6 --steps 60 | 1 | dye lost = 0
            embedded          | 100  | takings = 5050
            """)
    void givesTheKnownAnswerOnAnyNumberOfMembers(String command, int elements, String answer) throws Exception {
        assertThat(SampleRun.verified(elements, command.split(" "))).contains(answer);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ep", "cg", "is", "mg", "ft"})
    void aNasKernelPrintsItsTimeAndItsRate(String kernel) throws Exception {
        assertThat(SampleRun.verified(2, kernel))
                .containsPattern("(?m)^seconds = \\d+\\.\\d{3}\\RMop/s = [1-9]\\d*\\.\\d\\d$");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7})
    void kmeansFindsTheSitesThatThePointsWereScatteredRound(int elements) throws Exception {
        Pattern centre = Pattern.compile("\\((\\d+), (\\d+)\\)");

        assertThat(centre.matcher(SampleRun.verified(elements, "kmeans")).results())
                .map(found -> nearestTen(found.group(1)) + " " + nearestTen(found.group(2)))
                .containsExactlyInAnyOrder(
                        "1000 1000", "2000 1000", "3000 1000", "1000 2000", "2000 2000", "3000 2000");
    }

    private static long nearestTen(String number) {
        return 10 * Math.round(Double.parseDouble(number) / 10);
    }
}
