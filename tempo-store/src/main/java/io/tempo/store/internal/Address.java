package io.tempo.store.internal;

import com.typesafe.config.Config;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A JDBC address, taken apart. Drivers quote their URL in errors and logs, so they get one without its parameters.
 *
 * @param url holds no credentials, and may be printed
 * @param properties the parameters of the address, and the user and the password of the settings
 */
record Address(String url, Map<String, String> properties) {
    /** Hosts with their ports, and a database. Anything else, such as a password before the host, must not be printed. */
    private static final Pattern POSTGRES =
            Pattern.compile("jdbc:postgresql:(//((([\\w.-]+|\\[[\\w:.%]+])(:\\d{1,5})?,?)++)?/)?[^/@:;&=]*");

    static Address of(Config settings) throws IOException {
        String[] parts = settings.getString("url").split("\\?", 2);
        String url = parts[0];
        if (!url.startsWith(Sqlite.PREFIX) && !POSTGRES.matcher(url).matches()) {
            throw new IOException("tempo.store.url must have the form jdbc:sqlite:FILE or"
                    + " jdbc:postgresql://HOST:PORT/DATABASE. Credentials go into tempo.store.user and"
                    + " tempo.store.password.");
        }
        Map<String, String> properties = new LinkedHashMap<>();
        for (String parameter : parts.length == 1 ? new String[0] : parts[1].split("&", -1)) {
            String[] nameAndValue = parameter.split("=", 2);
            if (!parameter.isEmpty()) {
                properties.put(nameAndValue[0], nameAndValue.length == 1 ? "" : decode(nameAndValue[1]));
            }
        }
        for (String credential : List.of("user", "password")) {
            if (!settings.getString(credential).isEmpty()) {
                properties.put(credential, settings.getString(credential));
            }
        }
        return new Address(url, properties);
    }

    @SuppressWarnings("UnusedException") // Its message quotes a part of the value.
    private static String decode(String value) throws IOException {
        try {
            return URLDecoder.decode(value, StandardCharsets.UTF_8);
        } catch (IllegalArgumentException e) {
            throw new IOException("A parameter of tempo.store.url has a % that begins no escape. Write it as %25.");
        }
    }

    @Override
    public String toString() {
        return url;
    }
}
