package io.tempo.internal.diagnosis;

import org.jspecify.annotations.Nullable;

/**
 * A long wait, or the similar waits of evenly spaced members of one collection. So a few stalls describe a ring or a
 * barrier of a million members.
 *
 * @param need what {@code first} waits for, or null if nothing is known to keep the wait from ending
 * @param stamp changes if any of the waiters has run in between
 * @param stride the distance between the members' indices
 * @param isRelative true if each member waits for others at the same offsets from itself, as in a ring, and false if
 *     all wait for the same members
 */
public record Stall(Subject first, @Nullable Need need, long stamp, int count, int stride, boolean isRelative) {
    public Stall(Subject subject, @Nullable Need need, long stamp) {
        this(subject, need, stamp, 1, 0, false);
    }

    /** Returns this stall with one more member, or null if that member does not fit the pattern. */
    public @Nullable Stall plus(Subject.OneChare member, Need itsNeed, long itsStamp) {
        if (need == null
                || !(first instanceof Subject.OneChare head)
                || !head.id().equals(member.id())) {
            return null;
        }
        int distance = member.index() - head.index();
        if (count > 1 && distance != count * stride) {
            return null;
        }
        boolean mustShift = count == 1 ? !need.equals(itsNeed) : isRelative;
        return itsNeed.equals(mustShift ? need.shifted(head.id(), distance) : need)
                ? new Stall(first, need, 1_000_003 * stamp + itsStamp, count + 1, distance / count, mustShift)
                : null;
    }

    Subject waiter(int position) {
        return position > 0 && first instanceof Subject.OneChare head
                ? new Subject.OneChare(head.id(), head.index() + position * stride)
                : first;
    }

    @Nullable
    Need needOf(int position) {
        return isRelative && need != null && first instanceof Subject.OneChare head
                ? need.shifted(head.id(), position * stride)
                : need;
    }
}
