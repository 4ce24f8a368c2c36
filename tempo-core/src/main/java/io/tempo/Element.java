package io.tempo;

/**
 * The {@code self} of an element of a {@link Keyed keyed array}. The element may keep it in a field, and it stays good
 * when the element is moved or restored from a checkpoint.
 *
 * <p>The plain getters work anywhere. All other methods work only on the thread that runs the element's factory or one of
 * its calls, and throw {@link IllegalStateException} elsewhere. Messages to {@link #proxy()} wait until one of the calls
 * receives them. An element does not move while it has a timer or a watch. Do not implement this interface: it will gain
 * methods.
 *
 * @param <K> the keys
 * @param <I> the elements' interface
 */
public interface Element<K, I> extends Chare {
    /** Returns this element's key. */
    K key();

    /** Returns the array that this element belongs to. */
    Keyed<K, I> siblings();

    /**
     * Removes this element when the current call returns, with its unread messages, timers and watches. A later call to
     * its key makes a new element, even if that call is waiting already. The row of a stored element is deleted
     * before the call's reply leaves.
     */
    void remove();
}
