package io.tempo.samples;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.tempo.ArrayProxy;
import io.tempo.ChareProxy;
import io.tempo.Member;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.samples.support.Block;
import io.tempo.samples.support.Progress;
import io.tempo.samples.support.TextFiles;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Map, shuffle and reduce: each member counts some lines, and then adds up everyone's counts of the words it owns. */
@Command(name = "wordcount", description = "Counts the words in text files: alltoall of maps.")
public final class WordCount implements Sample {
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{M}\\p{N}]++(?:'[\\p{L}\\p{M}\\p{N}]++)*+");
    private static final int SHOWN = 10;
    private static final String RHYME = """
            How much wood would a woodchuck chuck
            if a woodchuck could chuck wood?
            """;

    private static final Tag<List<String>> LINES = Tag.of("lines");
    private static final Tag<Map<String, Long>> TOTALS = Tag.of("totals");

    @Parameters(paramLabel = "FILE", description = "Text in UTF-8 or UTF-16. With none, a short rhyme is counted.")
    private List<Path> files = new ArrayList<>();

    private List<String> lines = List.of();

    @Override
    public void readInput() {
        Stream<String> texts =
                files.isEmpty() ? Stream.of(RHYME) : files.stream().map(TextFiles::read);
        lines = texts.flatMap(String::lines).toList();
    }

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        ChareProxy main = tempo.proxy();
        ArrayProxy counters = tempo.array(elements, self -> mapShuffleReduce(self, main));
        for (int index = 0; index < elements; index++) {
            Block block = Block.of(lines.size(), index, elements);
            tempo.send(counters.at(index), LINES, lines.subList(block.from(), block.to()));
        }
        Map<String, Long> serial;
        try (Progress progress = new Progress(0, "wordcount", lines.size())) {
            serial = count(lines.stream().peek(line -> progress.step()));
        }
        Map<String, Long> totals = new HashMap<>();
        counters.forEach(counter -> totals.putAll(tempo.receive(TOTALS.from(counter))));
        tempo.join(counters);

        print(totals, out);
        return totals.equals(serial);
    }

    private static void mapShuffleReduce(Member self, ChareProxy main) {
        List<Map<String, Long>> byOwner = Stream.<Map<String, Long>>generate(HashMap::new)
                .limit(self.size())
                .toList();
        count(self.receive(LINES).stream())
                .forEach((word, count) ->
                        byOwner.get(Math.floorMod(word.hashCode(), self.size())).put(word, count));

        Map<String, Long> totals = new HashMap<>();
        for (Map<String, Long> counts : self.alltoall(byOwner)) {
            counts.forEach((word, count) -> totals.merge(word, count, Long::sum));
        }
        self.send(main, TOTALS, totals);
    }

    /** Counts words, ignoring their case, the kind of apostrophe and the way that an accent is encoded. */
    private static Map<String, Long> count(Stream<String> lines) {
        return lines.map(line -> Normalizer.normalize(line, Normalizer.Form.NFKC))
                .flatMap(line -> WORD.matcher(line.toLowerCase(Locale.ROOT).replace('’', '\''))
                        .results())
                .collect(groupingBy(MatchResult::group, counting()));
    }

    private static void print(Map<String, Long> totals, PrintWriter out) {
        out.println(
                "words = " + totals.values().stream().mapToLong(Long::longValue).sum());
        out.println("distinct = " + totals.size());
        totals.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .limit(SHOWN)
                .forEach(entry -> out.printf(Locale.ROOT, "%8d %s%n", entry.getValue(), entry.getKey()));
    }
}
