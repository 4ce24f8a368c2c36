package io.tempo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageIT extends InFolder {
    @ParameterizedTest(name = "tempo {0}")
    @CsvSource(delimiter = '|', textBlock = """
            sampel                         | Did you mean: tempo sample
            sample rign                    | rign
            sample cg --class B            | --class
            sample ring --elements 0       | --elements must be 1 or more
            sample ring --nodes 0          | --nodes: tempo.nodes must be a whole number from 1
            sample ring --jvm -Xmx1q       | The JVM refuses
            sample wordcount missing.txt   | missing.txt: no such file
            run Missing.java               | Missing.java: no such file
            run Missing                    | There is no class Missing
            run java.lang.String           | There is no main method
            config --config missing.conf   | missing.conf: no such settings file
            config -Dtempo.stop-timout=1s  | Did you mean tempo.stop-timeout?
            """)
    void badUsageExitsWithTwoAndNamesTheCause(String arguments, String cause) throws Exception {
        assertThat(shell.tempo(arguments.split(" ")).complaint(2))
                .contains(cause)
                .doesNotContain("\tat ");
    }

    @Test
    void aSampleWithoutANameListsThem() throws Exception {
        assertThat(shell.tempo("sample").quietLines())
                .map(line -> line.substring(0, line.indexOf(' ')))
                .contains("ring", "pi", "farm", "stencil", "ep", "cg", "is", "mg", "ft");
    }

    @Test
    void optionsMayComeBeforeOrAfterASamplesName() throws Exception {
        assertThat(shell.tempo("sample", "--elements", "5", "ring", "--nodes", "1")
                        .quietLines())
                .containsExactly("members = 5, nodes = 1", "token = 10", "verified");
    }
}
