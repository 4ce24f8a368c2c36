package io.tempo.contract;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.tempo.Tempo;

/** The ways of running a job that the contract holds for. */
enum Setup {
    ONE_JVM,
    /** Three nodes in this JVM, on a wire that delays and loses frames, to provoke the races that loopback hides. */
    ROUGH_WIRE,
    THREE_JVMS;

    Tempo start(String settings) {
        // Workers that live for seconds start much sooner without the optimising compiler.
        Config config = ConfigFactory.parseString(
                settings + "\ntempo.cluster.jvm-options = [\"-XX:TieredStopAtLevel=1\"]\ntempo.nodes = "
                        + (this == ONE_JVM ? 1 : 3));
        return this == ROUGH_WIRE ? new InProcessCluster(config).tempo() : Tempo.start(config);
    }
}
