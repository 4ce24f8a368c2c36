/**
 * The path of a message from {@code send} to a mailbox, with flow control and timers.
 *
 * <p>A send goes to a {@link Router}. {@link DirectRouter} runs on the sender's thread: it waits for
 * {@link FlowControl}, and copies or encodes the value. {@link Delivery} then puts the message into a mailbox, on
 * another node by way of a {@link MessagePacket}. A receiver that finds no match waits in a {@link PendingReceive}.
 * {@link Timers} send messages later, and {@link Metrics} adds up the counts. A <i>packed</i> value is a snapshot that
 * the sender can no longer change.
 */
@NullMarked
package io.tempo.internal.messaging;

import org.jspecify.annotations.NullMarked;
