/*
 * The build adds this to the jar, so that the module path resolves the JDK modules that Tempo needs. The module is open
 * because Kryo copies Tempo's own objects, and Tempo's other modules use its internal packages.
 */
open module io.tempo.core {
    requires transitive typesafe.config;
    requires com.esotericsoftware.kryo;
    requires java.management;
    requires jdk.unsupported;
    requires org.objenesis;
    requires org.slf4j;
    requires static org.jspecify;

    exports io.tempo;
    exports io.tempo.spi;

    uses io.tempo.spi.Store$Provider;
    uses io.tempo.spi.Transport;
}
