package io.tempo.simulator;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigValue;
import io.tempo.Body;
import io.tempo.Member;
import io.tempo.Tempo;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * What the nodes send for one collective call, from the links in a trace. It is the difference between two jobs that
 * repeat the call, one more often than the other, so that starting and ending the job do not count.
 */
record LinkTraffic(long mostPacketsOfANode, long mostBytesOfANode) {
    private static final int CALLS = 4;
    private static final int PACKETS = 2;
    private static final int BYTES = 3;

    static LinkTraffic of(Path folder, int nodes, int members, Body<Member> call) {
        ConfigList few = links(folder.resolve("few.json"), nodes, members, call, CALLS);
        ConfigList more = links(folder.resolve("more.json"), nodes, members, call, 2 * CALLS);
        return new LinkTraffic(most(nodes, few, more, PACKETS), most(nodes, few, more, BYTES));
    }

    private static ConfigList links(Path trace, int nodes, int members, Body<Member> call, int calls) {
        try (Tempo tempo = Tempo.start(ConfigFactory.parseMap(Map.of(
                "tempo.transport",
                "simulated",
                "tempo.nodes",
                nodes,
                "tempo.simulation.report",
                false,
                "tempo.trace.max-events",
                nodes,
                "tempo.trace.file",
                trace.toString())))) {
            tempo.join(tempo.array(members, self -> {
                for (int repeat = 0; repeat < calls; repeat++) {
                    call.run(self);
                }
            }));
        }
        return ConfigFactory.parseFile(trace.toFile()).getList("otherData.links");
    }

    private static long most(int nodes, ConfigList few, ConfigList more, int column) {
        return IntStream.range(0, nodes)
                .mapToLong(node -> (sentBy(node, more, column) - sentBy(node, few, column)) / CALLS)
                .max()
                .orElseThrow();
    }

    private static long sentBy(int node, ConfigList links, int column) {
        return links.stream()
                .filter(link -> cell(link, 0) == node)
                .mapToLong(link -> cell(link, column))
                .sum();
    }

    private static long cell(ConfigValue link, int column) {
        return ((Number) ((ConfigList) link).get(column).unwrapped()).longValue();
    }
}
