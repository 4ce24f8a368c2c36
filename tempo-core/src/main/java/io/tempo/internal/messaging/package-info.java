/**
 * The path of a message from {@code send} to a mailbox, with flow control and timers.
 */
@NullMarked
package io.tempo.internal.messaging;

import org.jspecify.annotations.NullMarked;
