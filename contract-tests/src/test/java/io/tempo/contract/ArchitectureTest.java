package io.tempo.contract;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks the order of Tempo's packages, their sizes, and the rules that docs/architecture.md gives. */
class ArchitectureTest {
    private static final JavaClasses TEMPO = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.tempo");

    private static final int MAX_CLASSES_IN_A_PACKAGE = 25;
    private static final int MAX_CLASSES_IN_A_CYCLE = 8;

    /** The core's packages under {@code io.tempo.internal}, lowest first. */
    private static final List<String> CORE = List.of(
            "settings",
            "heap",
            "scheduler",
            "codec.value",
            "bulk",
            "codec.serializer",
            "codec",
            "operator",
            "mailbox",
            "link",
            "address",
            "shared.handle",
            "layout",
            "diagnosis",
            "trace.job",
            "trace",
            "balance",
            "checkpoint",
            "collective.base",
            "collective.algorithm",
            "collective.alltoall",
            "collective",
            "base",
            "sync",
            "cluster",
            "job",
            "chare",
            "future",
            "messaging",
            "team",
            "drain",
            "spawn",
            "steal",
            "context",
            "actor",
            "monitor",
            "task",
            "stop",
            "recovery",
            "resize",
            "steps",
            "shared",
            "coordinator",
            "element",
            "stored",
            "keyed.proxy",
            "keyed",
            "phases",
            "elastic",
            "node");

    /** The adapter's packages under {@code io.tempo.pekko.internal}, lowest first. */
    private static final List<String> ADAPTER =
            List.of("sync", "config", "wire", "tcp", "classes", "join", "standalone", "launch", "hosted");

    /** Every internal package, lowest first. The last of each module starts the others. */
    private static final List<String> ORDER = Stream.of(
                    CORE.stream().map(name -> "io.tempo.internal." + name), Stream.of("io.tempo.internal"),
                    ADAPTER.stream().map(name -> "io.tempo.pekko.internal." + name),
                            Stream.of("io.tempo.pekko", "io.tempo.simulator", "io.tempo.store.internal"))
            .flatMap(names -> names)
            .toList();

    /** For each top-level class of those packages, the other such classes that it or its nested classes use. */
    private static final Map<String, Set<String>> USES = uses();

    /** Reads the class files' constant pools, which also name the classes that only a local variable or a cast uses. */
    private static Map<String, Set<String>> uses() {
        Map<String, Set<String>> uses = new TreeMap<>();
        Pattern className = Pattern.compile("io/tempo/(?:[a-z]+/)*[A-Z]\\w*");
        for (JavaClass type : TEMPO) {
            boolean isInternal = type.getPackageName().contains(".internal") || ORDER.contains(type.getPackageName());
            if (isInternal && !type.getSimpleName().equals("package-info")) {
                try (InputStream in =
                        type.getSource().orElseThrow().getUri().toURL().openStream()) {
                    Set<String> used =
                            uses.computeIfAbsent(type.getName().replaceFirst("\\$.*", ""), name -> new TreeSet<>());
                    className
                            .matcher(new String(in.readAllBytes(), StandardCharsets.ISO_8859_1))
                            .results()
                            .forEach(name -> used.add(name.group().replace('/', '.')));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        }
        uses.values().forEach(used -> used.retainAll(uses.keySet()));
        return uses;
    }

    private static String packageOf(String className) {
        return className.substring(0, className.lastIndexOf('.'));
    }

    @Test
    void everyPackageHasItsPlaceInTheOrderAndIsSmall() {
        Map<String, Long> sizes = USES.keySet().stream()
                .collect(Collectors.groupingBy(ArchitectureTest::packageOf, Collectors.counting()));
        assertThat(sizes.keySet()).containsExactlyInAnyOrderElementsOf(ORDER);
        sizes.forEach((name, size) -> assertThat(size).as(name).isLessThanOrEqualTo(MAX_CLASSES_IN_A_PACKAGE));
    }

    /**
     * It follows that no packages form a cycle, the send path knows nothing of steps or actors, and nothing below
     * {@code node} knows {@code Node}.
     */
    @Test
    void eachPackageUsesOnlyThoseBelowIt() {
        USES.forEach((user, used) -> assertThat(used)
                .as("what %s uses from above", user)
                .filteredOn(name -> ORDER.indexOf(packageOf(name)) > ORDER.indexOf(packageOf(user)))
                .isEmpty());
    }

    @Test
    void noCycleOfClassesIsLong() {
        Map<String, Set<String>> reachable =
                USES.keySet().stream().collect(Collectors.toMap(name -> name, ArchitectureTest::reachableFrom));
        reachable.forEach((name, others) -> assertThat(others)
                .as("the classes in a cycle with %s", name)
                .filteredOn(other -> reachable.get(other).contains(name))
                .hasSizeLessThanOrEqualTo(MAX_CLASSES_IN_A_CYCLE));
    }

    private static Set<String> reachableFrom(String start) {
        Set<String> reached = new TreeSet<>();
        Deque<String> open = new ArrayDeque<>(List.of(start));
        while (!open.isEmpty()) {
            USES.get(open.remove()).stream().filter(reached::add).forEach(open::add);
        }
        return reached;
    }

    @ParameterizedTest(name = "{0} uses only the API and {1}")
    @CsvSource({"pekko, spi", "simulator, spi", "store, spi", "samples, ''", "samples.embedded, pekko samples"})
    void otherModulesUseOnlyThePublicPackages(String part, String others) {
        String[] allowed = Stream.concat(
                        Stream.of("io.tempo", "io.tempo." + part + ".."),
                        Arrays.stream(others.split(" ")).map(name -> "io.tempo." + name))
                .toArray(String[]::new);
        classes()
                .that()
                .resideInAPackage("io.tempo." + part + "..")
                .and()
                .resideOutsideOfPackage("io.tempo." + part + ".embedded")
                .should()
                .onlyDependOnClassesThat(
                        resideInAnyPackage(allowed).or(DescribedPredicate.not(resideInAnyPackage("io.tempo.."))))
                .check(TEMPO);
    }

    @Test
    void theCorePrintsOnlyThroughTheUserLog() {
        noClasses()
                .that()
                .resideInAPackage("io.tempo.internal..")
                .and()
                .doNotHaveSimpleName("UserLog")
                .should()
                .accessField(System.class, "err")
                .orShould()
                .accessField(System.class, "out")
                .check(TEMPO);
    }

    @ParameterizedTest(name = "only {1} uses {0}")
    @CsvSource({
        "org.apache.pekko.., io.tempo.pekko.. io.tempo.samples.embedded",
        "com.esotericsoftware.., io.tempo.internal.codec.."
    })
    void eachLibraryStaysInItsPart(String library, String parts) {
        noClasses()
                .that()
                .resideOutsideOfPackages(parts.split(" "))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(TEMPO);
    }

    @Test
    void threadsWaitsAndTimeGoThroughTheScheduler() {
        Set<String> forbidden = Set.of(
                "System.nanoTime",
                "System.currentTimeMillis",
                "Instant.now",
                "Thread.start",
                "Thread.ofVirtual",
                "Thread.ofPlatform",
                "Thread.sleep",
                "Thread.join",
                "Thread.yield",
                "Thread.onSpinWait",
                "Object.wait",
                "LockSupport.park",
                "LockSupport.parkNanos",
                "LockSupport.unpark",
                "CountDownLatch.await",
                "Condition.await",
                "CompletableFuture.join",
                "CompletableFuture.get");
        noClasses()
                .that()
                .resideInAPackage("io.tempo.internal.*..")
                .and()
                .resideOutsideOfPackage("io.tempo.internal.scheduler")
                .should()
                .callMethodWhere(DescribedPredicate.describe(
                        "it starts a thread, waits or reads a clock",
                        (JavaMethodCall call) ->
                                forbidden.contains(call.getTargetOwner().getSimpleName() + "." + call.getName())))
                .check(TEMPO);
    }

    @Test
    void theRuntimeHasNoStaticVariables() {
        fields().that()
                .areStatic()
                .and()
                .areDeclaredInClassesThat()
                .resideOutsideOfPackage("io.tempo.samples..")
                .should()
                .beFinal()
                .check(TEMPO);
    }
}
