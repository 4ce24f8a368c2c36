package io.tempo.internal.settings;

import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigValue;
import java.net.URL;

/** Says where a setting was made. */
public final class Origins {
    private Origins() {}

    /** Returns {@code file:line} where there is a file, in the form that editors and terminals can follow. */
    public static String of(ConfigValue value) {
        ConfigOrigin origin = value.origin();
        String file = origin.filename();
        URL url = origin.url();
        if (file == null && url != null) {
            file = url.getProtocol().equals("jar") ? nameInJar(url) : url.getPath();
        }
        if (file == null) {
            return origin.description();
        }
        return origin.lineNumber() < 0 ? file : file + ":" + origin.lineNumber();
    }

    private static String nameInJar(URL url) {
        String path = url.getPath();
        return path.substring(path.lastIndexOf('/', path.indexOf("!/")) + 1);
    }
}
