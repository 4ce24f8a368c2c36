package io.tempo.cli;

import io.tempo.Tempo;
import io.tempo.samples.Sample;
import io.tempo.samples.Samples;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Lists the samples, each of which is a subcommand of this one. */
@Command(
        name = "sample",
        description = "Runs a sample and checks its answer, or lists the samples.",
        synopsisSubcommandLabel = "[NAME]",
        commandListHeading = "Samples:%n")
final class SampleCommand implements Runnable {
    @Mixin
    private JobOptions job = new JobOptions();

    @Mixin
    private RestartsOption restarts = new RestartsOption();

    @Option(names = "--elements", paramLabel = "P", description = "The number of members.", scope = ScopeType.INHERIT)
    private @Nullable Integer elements;

    static void addSamples(CommandLine sampleCommand) {
        SampleCommand options = sampleCommand.getCommand();
        for (Sample sample : Samples.all()) {
            Callable<Integer> runner = () -> options.run(sample, sampleCommand);
            CommandSpec spec = CommandSpec.wrapWithoutInspection(runner)
                    .addMixin("sample", CommandSpec.forAnnotatedObject(sample));
            sampleCommand.addSubcommand(spec.name(), spec);
        }
    }

    @Override
    public void run() {
        for (Sample sample : Samples.all()) {
            Command about = sample.getClass().getAnnotation(Command.class);
            System.out.printf("%-12s %s%n", about.name(), about.description()[0]);
        }
    }

    private int run(Sample sample, CommandLine command) throws Exception {
        if (elements != null && elements < 1) {
            throw new UsageException("--elements must be 1 or more, but is " + elements + ".");
        }
        sample.readInput();
        restarts.apply(job.apply(ClassLoader.getSystemClassLoader()));
        PrintWriter out = command.getOut();
        boolean verified;
        try (Tempo tempo = Tempo.start()) {
            int members = elements == null ? sample.defaultElements(tempo) : elements;
            out.println("members = " + members + ", nodes = " + tempo.nodes());
            verified = sample.run(tempo, members, out);
        }
        if (!verified || !sample.endsWithItsOwnLine()) {
            out.println(verified ? "verified" : "WRONG: this is not the known answer");
        }
        return verified ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}
