package io.tempo.samples;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Tempo;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Runs a sample in this JVM. */
final class SampleRun {
    private SampleRun() {}

    /** Runs the sample that {@code command} names, requires that it verifies, and returns what it printed. */
    static String verified(int elements, String... command) throws Exception {
        try (Tempo tempo = Tempo.start()) {
            return verified(tempo, elements, command);
        }
    }

    static String verified(Tempo tempo, int elements, String... command) throws Exception {
        Sample sample = Samples.all().stream()
                .filter(each ->
                        each.getClass().getAnnotation(Command.class).name().equals(command[0]))
                .findFirst()
                .orElseThrow();
        new CommandLine(sample).parseArgs(Arrays.copyOfRange(command, 1, command.length));
        sample.readInput();
        StringWriter output = new StringWriter();
        boolean verified = sample.run(tempo, elements, new PrintWriter(output));
        assertThat(verified).as("the check of:%n%s", output).isTrue();
        return output.toString();
    }
}
