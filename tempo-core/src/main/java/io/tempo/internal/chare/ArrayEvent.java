package io.tempo.internal.chare;

import io.tempo.internal.address.Id;

/** What a node tells the {@link StepCoordinator} about a stepped array. */
sealed interface ArrayEvent extends ControlMessage {
    Id array();

    @Override
    default void applyOn(Node node) {
        node.stepping.coordinator().post(this);
    }

    record StopWanted(Id array) implements ArrayEvent {}

    /** A node logs messages from outside that the checkpoint at {@code afterStep}, and every earlier one, lacks. */
    record InputLogged(Id array, int host, long afterStep) implements ArrayEvent {}

    /** It has sent a message to another stepped array, so from now on the two are saved together. */
    record SentTo(Id array, Id receiver) implements ArrayEvent {}

    /** It has sent another stepped array a message after its own last step, or was sent one after its end. */
    record LateMessage(Id array) implements ArrayEvent {}

    /** A node's logs have grown so much that the running arrays should be saved early. */
    record LogsGrown(Id array) implements ArrayEvent {}

    record LogsFull(Id array, String problem) implements ArrayEvent {}

    /** After a rollback it does not send what it sent before. */
    record SendsChanged(Id array, String change, boolean fails) implements ArrayEvent {}
}
