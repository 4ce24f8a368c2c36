package io.tempo.pekko;

import com.typesafe.config.ConfigFactory;

/** Facts that the build has written into the jar. */
final class BuildInfo {
    private BuildInfo() {}

    /** Returns Tempo's version. */
    static String version() {
        return ConfigFactory.parseResources(BuildInfo.class, "build.conf").getString("version");
    }
}
