package io.tempo.internal.recovery;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Ref;
import io.tempo.internal.codec.value.Fingerprint;
import org.jspecify.annotations.Nullable;

/** A hash by which a message is recognised when a rollback or a resume has it sent again. */
public final class MessageFingerprint {
    private MessageFingerprint() {}

    /** The sender's own address counts as the same in every run, since a reply to the old one reaches the new. */
    public static long of(ChareRef sender, Tag<?> tag, @Nullable Object value) {
        return Fingerprint.of(new @Nullable Object[] {tag, value}, part -> {
            if (!(part instanceof Ref ref)) {
                return null;
            }
            long creation = ref.id().equals(sender.id()) ? 0 : ref.id().hashCode();
            return Fingerprint.mix(creation, ref instanceof ChareRef chare ? chare.index() : -1);
        });
    }
}
