package io.tempo.contract;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tempo.simulator.Seeds;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.ReflectionSupport;

/** Runs each test of {@link Setup#SIMULATED} 50 times, or as often as the property {@code seeds} says. Each seed runs once with direct sends, and once with trees that are chains. */
final class UnderSeeds implements InvocationInterceptor {
    private static final int SEEDS = Integer.getInteger("seeds", 50);

    @Override
    public void interceptTestMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws Throwable {
        Contract test = (Contract) context.getRequiredTestInstance();
        if (test.setup != Setup.SIMULATED) {
            invocation.proceed();
            return;
        }
        invocation.skip();
        int oneIn = AnnotationSupport.findAnnotation(call.getExecutable(), FewSeeds.class)
                .or(() -> AnnotationSupport.findAnnotation(test.getClass(), FewSeeds.class))
                .map(FewSeeds::oneIn)
                .orElse(1);
        assumeTrue(oneIn > 0, "A simulation runs one chare at a time.");
        int count = Math.ceilDiv(SEEDS, 2 * oneIn);
        List<Seeds> both =
                List.of(Seeds.of(count, Setup.FAULTS), Seeds.of(count, Setup.FAULTS.withFallback(Setup.CHAINS)));
        FutureTask<Boolean> runs = new FutureTask<>(
                () -> both.forEach(seeds -> seeds.run(tempo -> {
                    test.use(tempo);
                    ReflectionSupport.invokeMethod(
                            call.getExecutable(), test, call.getArguments().toArray());
                    test.audit();
                })),
                true);
        // Run on a virtual thread: the simulation switches between virtual threads on one carrier with no kernel call.
        Thread.ofVirtual().name("main").start(runs);
        try {
            runs.get();
        } catch (ExecutionException e) {
            throw e.getCause();
        }
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws Throwable {
        interceptTestMethod(invocation, call, context);
    }
}
