package io.tempo.internal.recovery;

import io.tempo.Tag;
import io.tempo.internal.actor.Caller;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Placement;
import io.tempo.internal.messaging.EncodedMessage;
import org.jspecify.annotations.Nullable;

/** Makes the messages that the members of one stepped array send to chares outside it. */
final class SampleOutputs {
    static final CollectionRef ARRAY =
            CollectionRef.of(new Id(7, 0, -1, Id.Kind.ARRAY, ""), new Placement.Blocks(2, 1));

    private SampleOutputs() {}

    static ChareRef outsider(int number) {
        return new ChareRef(new Id(7, 0, number, Id.Kind.CHARE, ""), 0, ChareRef.OWN_CONTEXT, 0);
    }

    static Output message(int member, int receiver, long step, long fingerprint) {
        return of(member, receiver, step, fingerprint, false, null);
    }

    static Output tick(long step, long fingerprint) {
        return of(0, 0, step, fingerprint, true, null);
    }

    static Output call(long step, long fingerprint, Caller caller) {
        return of(0, 0, step, fingerprint, false, caller);
    }

    private static Output of(
            int member, int receiver, long step, long fingerprint, boolean isFromTimer, @Nullable Caller caller) {
        EncodedMessage message = EncodedMessage.to(outsider(receiver), ARRAY.at(member), Tag.of("out"), new byte[0]);
        return new Output(ARRAY.id(), new Origin(member, step), fingerprint, isFromTimer, 0, false, caller, 0, message);
    }
}
