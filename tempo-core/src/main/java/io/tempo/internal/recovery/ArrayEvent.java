package io.tempo.internal.recovery;

import io.tempo.internal.address.Id;
import io.tempo.internal.cluster.ControlMessage;

/** What a node tells node 0 about a stepped array. */
public sealed interface ArrayEvent extends ControlMessage {
    Id array();

    record StopWanted(Id array) implements ArrayEvent {}

    /** Node {@code host} has logged a message from outside that the checkpoints up to {@code afterStep} lack. */
    record InputLogged(Id array, int host, long afterStep) implements ArrayEvent {}

    /** The array has sent a message to another stepped array, so from now on the two are saved together. */
    record SentTo(Id array, Id receiver) implements ArrayEvent {}

    /** The array has sent another stepped array a message after its own last step, or was sent one after its end. */
    record LateMessage(Id array) implements ArrayEvent {}

    /** A node's logs have grown so much that the running arrays should be saved early. */
    record LogsGrown(Id array) implements ArrayEvent {}

    record LogsFull(Id array, String problem) implements ArrayEvent {}

    /** After a rollback, the array has not sent the same messages as before. */
    record SendsChanged(Id array, String change, boolean fails) implements ArrayEvent {}
}
