package io.tempo.internal.messaging;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Ref;

/**
 * A message as bytes, which can be kept and delivered later on any node.
 *
 * @param target one chare, or for {@code sendAll} a collection
 * @param context the context of the receivers' address, such as that of a split
 */
@SuppressWarnings("ArrayRecordComponent")
public record EncodedMessage(ChareRef source, Ref target, long context, Tag<?> tag, byte[] value) {
    public static EncodedMessage to(ChareRef target, ChareRef source, Tag<?> tag, byte[] value) {
        return new EncodedMessage(source, target, target.context(), tag, value);
    }

    public EncodedMessage withTarget(Ref other) {
        return new EncodedMessage(source, other, context, tag, value);
    }

    /** Returns this message, addressed to the nodes on which {@code where} puts its receivers. */
    public EncodedMessage placedAs(CollectionRef where) {
        return withTarget(
                switch (target) {
                    case ChareRef member -> where.at(member.index()).inContext(context);
                    case CollectionRef members -> members.placedAs(where);
                });
    }
}
