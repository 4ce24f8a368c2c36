package io.tempo.internal.recovery;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Ref;
import io.tempo.internal.codec.value.Exportable;
import io.tempo.internal.codec.value.Fingerprint;
import io.tempo.internal.shared.handle.SharedRef;
import org.jspecify.annotations.Nullable;

/** Computes the hash by which a message is recognised when it is sent again after a rollback or a resume. */
public final class MessageFingerprint {
    private MessageFingerprint() {}

    /**
     * Hashes the tag and the value. The sender's own address hashes alike in every run, even if a rollback has changed
     * it, since a reply to the old address reaches the new one.
     */
    public static long of(ChareRef sender, Tag<?> tag, @Nullable Object value) {
        return Fingerprint.of(new @Nullable Object[] {tag, value}, part -> {
            // A resumed job shares its values anew, and a repeated step makes new Pendings. So all of those hash alike.
            if (part instanceof SharedRef || part instanceof Exportable) {
                return 1L;
            }
            if (!(part instanceof Ref ref)) {
                return null;
            }
            long creation = ref.id().equals(sender.id()) ? 0 : ref.id().hashCode();
            return Fingerprint.mix(creation, ref instanceof ChareRef chare ? chare.index() : -1);
        });
    }
}
