package io.tempo.cli;

import picocli.CommandLine.Command;

/** Prints this JVM's own class path, which {@code bin/tempo} made of absolute paths. */
@Command(name = "classpath", description = "Prints the class path to compile against.")
final class ClasspathCommand implements Runnable {
    static String tempoClassPath() {
        return System.getProperty("java.class.path");
    }

    @Override
    public void run() {
        System.out.println(tempoClassPath());
    }
}
