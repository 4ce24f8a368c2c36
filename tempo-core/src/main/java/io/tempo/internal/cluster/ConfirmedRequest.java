package io.tempo.internal.cluster;

/** A request to many nodes whose answer only says that each of them has handled it, or is lost. */
public interface ConfirmedRequest extends CombinedRequest<Boolean> {
    @Override
    default Boolean answerOfLostNode() {
        return true;
    }

    @Override
    default Boolean combine(Boolean first, Boolean second) {
        return true;
    }
}
