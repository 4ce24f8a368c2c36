package io.tempo.pekko.internal.config;

import com.typesafe.config.ConfigFactory;

/** Facts that the build has written into the jar. */
public final class BuildInfo {
    private BuildInfo() {}

    /** Returns Tempo's version. */
    public static String version() {
        return ConfigFactory.parseResources(BuildInfo.class, "build.conf").getString("version");
    }
}
