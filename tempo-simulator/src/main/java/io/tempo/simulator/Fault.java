package io.tempo.simulator;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One entry of {@code tempo.simulation.faults}. */
record Fault(Consumer<Simulation> schedule) {
    private static final Map<String, List<String>> KEYS = new TreeMap<>(Map.of(
            "lost-frame",
            List.of("from", "to"),
            "reset",
            List.of("from", "to"),
            "slow-link",
            List.of("node", "factor", "for"),
            "slow-node",
            List.of("node", "factor", "for"),
            "dead-node",
            List.of("node"),
            "joining-node",
            List.of(),
            "leaving-node",
            List.of("node"),
            "store-down",
            List.of("for"),
            "sigterm",
            List.of("node")));

    private static final double SLOWEST = 1e6;

    void scheduleIn(Simulation simulation) {
        schedule.accept(simulation);
    }

    private static Fault at(long atNanos, Consumer<Simulation> effect) {
        return new Fault(simulation -> simulation.engine.at(atNanos, () -> effect.accept(simulation)));
    }

    /** {@code mayGrow} tells whether {@code tempo.cluster.max-nodes} is set. */
    static List<Fault> parseAll(List<ConfigValue> entries, int nodes, boolean mayGrow) {
        long joins = entries.stream()
                .filter(entry -> entry instanceof ConfigObject object
                        && ConfigValueFactory.fromAnyRef("joining-node").equals(object.get("kind")))
                .count();
        int indices = mayGrow ? Integer.MAX_VALUE : nodes + (int) joins;
        return entries.stream().map(entry -> parse(entry, nodes, indices)).toList();
    }

    /** A fault of a link can name only the {@code nodes} of the job's start, and any other also the later ones. */
    private static Fault parse(ConfigValue entry, int nodes, int indices) {
        if (!(entry instanceof ConfigObject object) || !object.containsKey("kind")) {
            throw bad(entry, "each is an object with a kind, such as { kind = dead-node, node = 2, at = 5ms }");
        }
        Config fault = object.toConfig();
        String kind = fault.getString("kind");
        List<String> own = KEYS.get(kind);
        if (own == null) {
            throw bad(entry, "the kind must be one of " + String.join(", ", KEYS.keySet()) + ", but is " + kind);
        }
        List<String> keys = Stream.concat(Stream.of("kind", "at"), own.stream()).toList();
        if (!object.keySet().equals(Set.copyOf(keys))) {
            throw bad(
                    entry,
                    "a " + kind + " has the keys " + keys + ", but this one has " + new TreeSet<>(object.keySet()));
        }
        if (kind.equals("slow-node")) {
            return slowNode(fault, node(fault, "node", indices));
        }
        return at(
                nanos(fault, "at"),
                switch (kind) {
                    case "lost-frame", "reset" -> betweenNodes(kind, fault, nodes);
                    case "slow-link" -> slowLink(fault, node(fault, "node", nodes));
                    case "joining-node" -> Simulation::join;
                    case "store-down" -> storeDown(nanos(fault, "for"));
                    default -> atProcess(kind, fault, node(fault, "node", indices));
                });
    }

    private static Consumer<Simulation> betweenNodes(String kind, Config fault, int nodes) {
        int from = node(fault, "from", nodes);
        int to = node(fault, "to", nodes);
        if (from == to) {
            throw bad(fault.root(), "from and to must be two nodes, but both are " + from);
        }
        return kind.equals("reset")
                ? simulation -> simulation.network.reset(from, to)
                : simulation -> simulation.network.loseNextFrame(from, to);
    }

    private static Consumer<Simulation> atProcess(String kind, Config fault, int node) {
        if (kind.equals("leaving-node") && node == 0) {
            throw bad(fault.getValue("node"), "node 0 runs the main chare, and cannot leave");
        }
        return simulation -> {
            if (simulation.isRunning(node)) {
                switch (kind) {
                    case "dead-node" -> simulation.kill(node);
                    case "sigterm" -> simulation.signal(node);
                    default -> simulation.leave(node);
                }
            }
        };
    }

    private static Consumer<Simulation> slowLink(Config fault, int node) {
        double factor = factor(fault);
        long lastsNanos = nanos(fault, "for");
        return simulation -> {
            simulation.network.slowDown(node, factor);
            simulation.engine.at(
                    simulation.engine.after(lastsNanos), () -> simulation.network.slowDown(node, 1 / factor));
        };
    }

    private static Fault slowNode(Config fault, int node) {
        long atNanos = nanos(fault, "at");
        long lastsNanos = nanos(fault, "for");
        double factor = factor(fault);
        return new Fault(simulation -> simulation.slowdowns.add(node, atNanos, lastsNanos, factor));
    }

    private static Consumer<Simulation> storeDown(long lastsNanos) {
        return simulation -> {
            simulation.store.countOutage(true);
            simulation.engine.at(simulation.engine.after(lastsNanos), () -> simulation.store.countOutage(false));
        };
    }

    private static int node(Config fault, String key, int nodes) {
        double node = fault.getDouble(key);
        if (node < 0 || node >= nodes || node != Math.rint(node)) {
            throw bad(
                    fault.getValue(key),
                    key + " must be a node from 0 to " + (nodes - 1) + ", but is " + fault.getString(key));
        }
        return (int) node;
    }

    private static double factor(Config fault) {
        double factor = fault.getDouble("factor");
        if (!(factor >= 1 && factor <= SLOWEST)) {
            throw bad(fault.getValue("factor"), "the factor must be from 1 to a million, but is " + factor);
        }
        return factor;
    }

    private static long nanos(Config fault, String key) {
        long nanos = fault.getDuration(key, TimeUnit.NANOSECONDS);
        if (nanos < 0) {
            throw bad(fault.getValue(key), key + " must be a duration of 0 or more, but is " + fault.getString(key));
        }
        return nanos;
    }

    private static ConfigException bad(ConfigValue value, String problem) {
        return new ConfigException.BadValue(value.origin(), "tempo.simulation.faults", problem + ".");
    }
}
