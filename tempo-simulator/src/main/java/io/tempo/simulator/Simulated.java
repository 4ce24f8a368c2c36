package io.tempo.simulator;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a JUnit 5 test once under each of many seeds. Use it in place of {@code @Test}. A parameter of type {@link
 * io.tempo.Tempo} receives a simulated job, which is closed after the test. A parameter of type {@link
 * com.typesafe.config.Config} receives the settings with which the test can start such a job itself.
 *
 * <p>A failure names its seed and says how to replay it, and the remaining seeds are skipped. See also {@link Seeds}.
 */
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(SimulatedExtension.class)
public @interface Simulated {
    /** How many seeds to try. They are numbered from 0. */
    int seeds() default 100;

    /** The number of nodes in each job. */
    int nodes() default 3;

    /** More settings, in HOCON, such as {@code "tempo.simulation.frame-loss = 0.01"}. */
    String settings() default "";
}
