package io.tempo.internal.element;

import io.tempo.internal.address.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that an element consists of between two calls. Nothing in it is a copy.
 *
 * @param object null if the element has calls or messages, but has not been made
 * @param calls its unread messages, and then the calls that have not begun
 */
public record ElementState(Key key, @Nullable Object object, List<Call> calls) {}
