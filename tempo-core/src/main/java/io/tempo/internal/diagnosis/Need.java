package io.tempo.internal.diagnosis;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who must act before a wait can end.
 *
 * @param isMessage whether a message from any one of the subjects ends the wait. Otherwise it needs all of them.
 * @param tagName the name that such a message must have, or null if several or all names will do
 */
public record Need(
        List<Subject> subjects, boolean isMessage, @Nullable String tagName) {
    public static Need of(Subject subject) {
        return new Need(List.of(subject), false, null);
    }

    public static Need endOf(Ref ref) {
        return of(ref instanceof ChareRef chare ? Subject.of(chare) : new Subject.Members((CollectionRef) ref, null));
    }

    /** Returns this need with the members of one collection replaced by those {@code distance} further on. */
    Need shifted(Id collection, int distance) {
        List<Subject> moved = new ArrayList<>(subjects.size());
        for (Subject subject : subjects) {
            moved.add(
                    subject instanceof Subject.OneChare chare && chare.id().equals(collection)
                            ? new Subject.OneChare(chare.id(), chare.index() + distance)
                            : subject);
        }
        return new Need(moved, isMessage, tagName);
    }
}
