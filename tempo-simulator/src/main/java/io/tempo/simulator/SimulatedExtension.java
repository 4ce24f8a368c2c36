package io.tempo.simulator;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.tempo.Tempo;
import io.tempo.TempoException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** Turns a {@link Simulated} method into one test for each seed. */
final class SimulatedExtension implements TestTemplateInvocationContextProvider {
    @Override
    public boolean supportsTestTemplate(ExtensionContext context) {
        return AnnotationSupport.isAnnotated(context.getTestMethod(), Simulated.class);
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
        Simulated annotation = AnnotationSupport.findAnnotation(context.getTestMethod(), Simulated.class)
                .orElseThrow();
        if (Stream.of(context.getRequiredTestMethod().getParameterTypes())
                .noneMatch(type -> type == Tempo.class || type == Config.class)) {
            throw new ExtensionConfigurationException(
                    "A @Simulated test needs a parameter of type Tempo or Config, or nothing in it is simulated.");
        }
        Seeds seeds = Seeds.of(
                annotation.seeds(),
                ConfigFactory.parseString(annotation.settings())
                        .withFallback(ConfigFactory.parseMap(Map.of("tempo.nodes", annotation.nodes()), "@Simulated")));
        AtomicBoolean hasFailed = new AtomicBoolean();
        return seeds.all().takeWhile(seed -> !hasFailed.get()).mapToObj(seed -> new Run(seeds, seed, hasFailed));
    }

    private static final class Run
            implements TestTemplateInvocationContext,
                    ParameterResolver,
                    TestExecutionExceptionHandler,
                    AfterTestExecutionCallback {
        private final Seeds seeds;
        private final long seed;
        private final AtomicBoolean hasFailed;
        private @Nullable Tempo tempo;

        Run(Seeds seeds, long seed, AtomicBoolean hasFailed) {
            this.seeds = seeds;
            this.seed = seed;
            this.hasFailed = hasFailed;
        }

        @Override
        public String getDisplayName(int invocation) {
            return "seed " + seed;
        }

        @Override
        public List<Extension> getAdditionalExtensions() {
            return List.of(this);
        }

        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            Class<?> type = parameter.getParameter().getType();
            return (type == Tempo.class || type == Config.class)
                    && parameter
                            .getDeclaringExecutable()
                            .equals(context.getTestMethod().orElse(null));
        }

        @Override
        public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
            if (parameter.getParameter().getType() == Config.class) {
                return seeds.settings(seed);
            }
            tempo = tempo != null ? tempo : seeds.start(seed);
            return tempo;
        }

        @Override
        public void handleTestExecutionException(ExtensionContext context, Throwable thrown) throws Throwable {
            throw thrown instanceof TestAbortedException ? thrown : failure(context, thrown);
        }

        @Override
        public void afterTestExecution(ExtensionContext context) {
            try {
                if (tempo != null) {
                    tempo.close();
                }
            } catch (TempoException unreported) {
                throw failure(context, unreported);
            }
        }

        private AssertionError failure(ExtensionContext context, Throwable thrown) {
            hasFailed.set(true);
            String test = context.getRequiredTestClass().getName().replaceAll(".*\\.", "") + "#"
                    + context.getRequiredTestMethod().getName();
            return Seeds.failure(seed, thrown, "-Dtest='" + test + "' ");
        }
    }
}
