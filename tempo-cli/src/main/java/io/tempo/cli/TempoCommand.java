package io.tempo.cli;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.ConfigException;
import io.tempo.ChareFailedException;
import io.tempo.CheckpointException;
import io.tempo.samples.support.BadInputException;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. It turns every outcome into an exit code, and writes error messages to standard error. */
@Command(
        name = "tempo",
        description = "Runs message-driven parallel Java programs, in one JVM or in several.",
        subcommands = {
            RunCommand.class,
            SampleCommand.class,
            NodeCommand.class,
            ReportCommand.class,
            ConfigCommand.class,
            ClasspathCommand.class
        },
        mixinStandardHelpOptions = true,
        versionProvider = TempoCommand.Version.class,
        usageHelpWidth = 100,
        scope = ScopeType.INHERIT)
public final class TempoCommand {
    private TempoCommand() {}

    public static void main(String[] args) {
        // Initialises SLF4J now. It prints warnings if two threads first use it at once, as the threads of a program's
        // own ActorSystem do.
        LoggerFactory.getILoggerFactory();
        CommandLine tempo = commandLine();
        int exitCode = ExitCode.SOFTWARE;
        try {
            exitCode = tempo.execute(args);
        } catch (Error notHandledByPicocli) {
            notHandledByPicocli.printStackTrace(tempo.getErr());
            tempo.getErr().flush();
        }
        // After a success the program's own threads may finish, as they would under plain java. A worker does not
        // wait for the threads that chares have left, since a launcher such as srun would then wait for ever too.
        if (exitCode != ExitCode.OK || isWorker(tempo.getParseResult())) {
            System.exit(exitCode);
        }
    }

    private static boolean isWorker(ParseResult parsed) {
        return parsed.asCommandLineList().getLast().getCommand() instanceof NodeCommand;
    }

    static CommandLine commandLine() {
        CommandLine tempo = new CommandLine(new TempoCommand());
        SampleCommand.addSamples(requireNonNull(tempo.getSubcommands().get("sample")));
        requireNonNull(tempo.getSubcommands().get("run")).setStopAtPositional(true);
        return tempo.setExpandAtFiles(false)
                .setAllowOptionsAsOptionParameters(true)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler(TempoCommand::reportBadUsage)
                .setExecutionExceptionHandler(TempoCommand::reportFailure);
    }

    private static int reportBadUsage(ParameterException problem, String[] args) {
        CommandLine command = problem.getCommandLine();
        command.getErr().println(problem.getMessage());
        UnmatchedArgumentException.printSuggestions(problem, command.getErr());
        command.getErr().println("Try '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return ExitCode.USAGE;
    }

    private static int reportFailure(Exception failure, CommandLine command, ParseResult parsed) {
        if (failure instanceof ConfigException
                || failure instanceof UsageException
                || failure instanceof BadInputException) {
            command.getErr().println(failure.getMessage());
            return ExitCode.USAGE;
        }
        if (failure instanceof CheckpointException
                || (failure instanceof ChareFailedException && failure.getCause() instanceof CheckpointException)) {
            // The cause lies in the files, so a stack trace would not help. A program's author still needs the class,
            // to know what to catch.
            command.getErr().println(command.getCommand() instanceof RunCommand ? failure : failure.getMessage());
        } else {
            StackTraces.withoutLauncher(failure).printStackTrace(command.getErr());
        }
        return ExitCode.SOFTWARE;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Tempo " + TempoCommand.class.getPackage().getImplementationVersion()};
        }
    }
}
