package io.tempo.contract;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a test that is too long for a simulation under every seed, or that takes real time. */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@interface FewSeeds {
    /** The test runs under one in this many seeds. Zero is for a test that no simulation can run. */
    int oneIn();
}
