package io.tempo.contract;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the direction of the arrows between Tempo's parts. */
class ArchitectureTest {
    private static final JavaClasses TEMPO = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.tempo");

    @ParameterizedTest(name = "{0} uses only {1}")
    @CsvSource({
        "internal.settings, ''",
        "internal.codec, ''",
        "internal.operator, internal.codec",
        "internal.heap, spi",
        "internal.scheduler, spi internal.heap",
        "internal.mailbox, spi",
        "internal.link, spi internal.codec internal.heap",
        "internal.address, internal.codec",
        "internal.layout, internal.codec",
        "internal.diagnosis, internal.address",
        "internal.trace, internal.address",
        "internal.balance, internal.address",
        "internal.checkpoint, internal.address internal.codec",
        "simulator, spi",
        "internal.collective, internal.address internal.codec internal.operator internal.settings",
        "internal.chare, spi internal.address internal.balance internal.checkpoint internal.codec internal.collective internal.diagnosis internal.heap internal.layout internal.link internal.mailbox internal.settings internal.trace",
        "pekko, spi",
        "samples, ''",
        "samples.embedded, pekko samples"
    })
    void eachPartUsesOnlyTheApiAndThePartsBelowIt(String part, String below) {
        String[] allowed = Stream.concat(
                        Stream.of("io.tempo", "io.tempo." + part + ".."),
                        Arrays.stream(below.split(" ")).map(name -> "io.tempo." + name))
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
