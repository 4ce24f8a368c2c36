package io.tempo.contract;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tempo.simulator.Seeds;
import java.lang.reflect.Method;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;

/** Runs each test of {@link Setup#SIMULATED} under 200 seeds, or as many as the property {@code seeds} says. */
final class UnderSeeds implements InvocationInterceptor {
    private static final int SEEDS = Integer.getInteger("seeds", 200);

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
        Seeds.of(Math.ceilDiv(SEEDS, oneIn), Setup.FAULTS).run(tempo -> {
            test.use(tempo);
            org.junit.platform.commons.support.ReflectionSupport.invokeMethod(
                    call.getExecutable(), test, call.getArguments().toArray());
            test.audit();
        });
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws Throwable {
        interceptTestMethod(invocation, call, context);
    }
}
