package io.tempo.internal;

import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import io.tempo.Tempo;
import io.tempo.internal.node.Node;
import io.tempo.internal.settings.RecordingSettings;
import io.tempo.internal.settings.Settings;
import io.tempo.spi.Environment;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Transport;
import io.tempo.spi.Wire;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.function.Supplier;

/** Turns settings into a running node. */
public final class Bootstrap {
    private Bootstrap() {}

    public static Tempo start(Config overrides) {
        ClassLoader classLoader = loaderOfCaller();
        return start(
                overrides,
                classLoader,
                config -> transport(Settings.of(config).transport(), config, classLoader)
                        .open(config, classLoader));
    }

    public static Tempo start(Config overrides, ClassLoader classLoader, Function<Config, Environment> open) {
        Config config = Settings.load(overrides, classLoader);
        Settings settings = Settings.of(config);
        RecordingSettings.checkTraceFile(config);
        Environment environment = open.apply(config);
        return closeIfThrows(environment, () -> Node.startMain(environment, settings));
    }

    public static Tempo start(Environment environment) {
        return closeIfThrows(environment, () -> Node.startMain(environment, Settings.of(environment.config())));
    }

    /**
     * Returns the context class loader, or the caller's if that is below it. {@code java App.java} on JDK 21 does not make
     * the program's loader that of the context.
     */
    private static ClassLoader loaderOfCaller() {
        ClassLoader ofContext =
                requireNonNullElse(Thread.currentThread().getContextClassLoader(), Bootstrap.class.getClassLoader());
        ClassLoader ofCaller = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.map(StackWalker.StackFrame::getDeclaringClass)
                        .filter(type -> type != Bootstrap.class && type != Tempo.class)
                        .findFirst())
                .map(Class::getClassLoader)
                .orElse(ofContext);
        for (ClassLoader above = ofCaller; above != null; above = above.getParent()) {
            if (above.equals(ofContext)) {
                return ofCaller;
            }
        }
        return ofContext;
    }

    /** As {@link Tempo#serve}. */
    public static void join() {
        ClassLoader classLoader = loaderOfCaller();
        Config config = Settings.load(ConfigFactory.empty(), classLoader);
        String name = config.getString("tempo.transport");
        transport(name.equals("auto") ? "pekko" : name, config, classLoader).join(config, classLoader);
    }

    public static boolean serve(Environment environment) {
        return closeIfThrows(environment, () -> Node.serve(environment, Settings.of(environment.config())));
    }

    /** A node that fails to start leaves no job behind for anybody to close, and its wire may hold whole JVMs. */
    private static <T> T closeIfThrows(Environment environment, Supplier<T> node) {
        try {
            return node.get();
        } catch (RuntimeException | Error failure) {
            try (Scheduler scheduler = environment.scheduler();
                    Wire wire = environment.wire()) {
                throw failure;
            }
        }
    }

    private static Transport transport(String name, Config config, ClassLoader classLoader) {
        Transport local = new LocalTransport();
        if (name.equals(local.name())) {
            return local;
        }
        for (Transport transport : ServiceLoader.load(Transport.class, classLoader)) {
            if (transport.name().equals(name)) {
                return transport;
            }
        }
        String advice = name.equals("pekko")
                ? " Add the dependency io.tempo:pekko-adapter, or set tempo.nodes = 1."
                : " Add the dependency io.tempo:tempo-simulator.";
        throw new ConfigException.BadValue(
                config.getValue("tempo.transport").origin(),
                "tempo.transport",
                "the job needs the transport \"" + name + "\", which nothing on the class path provides." + advice
                        + " A jar that is made from several must merge their META-INF/services files.");
    }
}
