package io.tempo.samples.shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** The body of a POST, such as {@code id=a1&item=green+tea&quantity=2}. */
record Form(String id, Cart.Addition addition) {
    private static final String EXAMPLE = "id=a1&item=green+tea&quantity=2";
    private static final Set<String> FIELDS = Set.of("id", "item", "quantity");

    /** U+FFFD stands for bytes that were not UTF-8. */
    private static final Pattern TEXT = Pattern.compile("[^\\p{Cc}\\uFFFD]{1,64}");

    private static final Pattern QUANTITY = Pattern.compile("0*[1-9]\\d{0,2}");

    static final class InvalidException extends RuntimeException {
        InvalidException(String message) {
            super(message);
        }
    }

    static Form parse(String body) {
        Map<String, String> fields = new HashMap<>();
        for (String field : body.strip().split("&", -1)) {
            String[] parts = field.split("=", 2);
            if (parts.length < 2 || !FIELDS.contains(parts[0]) || fields.put(parts[0], decode(parts[1])) != null) {
                throw new InvalidException("The body must be a form with each of these fields once: " + EXAMPLE);
            }
        }
        String text = "1 to 64 printable characters in UTF-8";
        return new Form(
                field(fields, "id", TEXT, text),
                new Cart.Addition(
                        field(fields, "item", TEXT, text),
                        Integer.parseInt(field(fields, "quantity", QUANTITY, "a whole number from 1 to 999"))));
    }

    private static String decode(String value) {
        try {
            return URLDecoder.decode(value, UTF_8).strip();
        } catch (IllegalArgumentException e) {
            throw new InvalidException("A % in the form begins no escape. Write it as %25.");
        }
    }

    private static String field(Map<String, String> fields, String name, Pattern valid, String expected) {
        String value = fields.getOrDefault(name, "");
        if (!valid.matcher(value).matches()) {
            throw new InvalidException("The field " + name + " must be " + expected + ", but is \"" + value + "\".");
        }
        return value;
    }
}
