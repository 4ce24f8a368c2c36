package io.tempo;

/** A message that will be sent later, once or at a period. Do not implement this interface: it will gain methods. */
public interface Scheduled {
    /**
     * Prevents all further sends, and tells whether there were any to prevent. Any thread on the sender's node may call
     * it. What was sent already still arrives.
     */
    boolean cancel();
}
