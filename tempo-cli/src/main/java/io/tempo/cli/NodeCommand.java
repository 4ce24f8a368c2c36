package io.tempo.cli;

import io.tempo.TempoException;
import io.tempo.pekko.PekkoTransport;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

/** Makes this JVM a worker of a job whose node 0 runs elsewhere. */
@Command(
        name = "node",
        description = {
            "Joins a job as a worker, from another host. The job may be running already.",
            "It needs node 0's address (TEMPO_SEED), and the job's secret (TEMPO_SECRET) or certificates. TEMPO_INDEX"
                    + " asks for an index in a job that is starting. The settings under tempo.cluster can give these too.",
            "It needs no --classpath: it fetches the classes and resources that it lacks from node 0."
        })
final class NodeCommand implements Callable<Integer> {
    @Mixin
    private JobOptions job = new JobOptions();

    @Mixin
    private ClassPathOption classPath = new ClassPathOption();

    @Override
    public Integer call() throws IOException {
        ClassLoader loader = ClassPathOption.install(classPath.entries());
        try {
            PekkoTransport.serve(job.apply(loader), loader);
            return ExitCode.OK;
        } catch (TempoException e) {
            System.err.println(e.getMessage());
            return ExitCode.SOFTWARE;
        }
    }
}
