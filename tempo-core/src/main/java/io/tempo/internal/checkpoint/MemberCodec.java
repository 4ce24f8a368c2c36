package io.tempo.internal.checkpoint;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareProxy;
import io.tempo.Tag;
import io.tempo.internal.address.Id;
import io.tempo.internal.codec.ClassSchema;
import io.tempo.internal.codec.StreamCodec;
import io.tempo.internal.shared.handle.SharedRef;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Writes a {@link SavedMember} for a checkpoint or a move, and reads it back. It is for one thread. */
public final class MemberCodec {
    private static final int VALUES_BEFORE_MESSAGES = 2;
    private static final int VALUES_PER_MESSAGE = 4;

    private final StreamCodec values;
    private final Set<SharedRef> handles = new LinkedHashSet<>();
    private final Set<Class<?>> classesMet = new HashSet<>();

    public MemberCodec(int job, ClassLoader classLoader, int maxNestingDepth) {
        this(job, classLoader, maxNestingDepth, false, UnaryOperator.identity());
    }

    private MemberCodec(
            int job,
            ClassLoader classLoader,
            int maxNestingDepth,
            boolean holdsKeyedArrays,
            UnaryOperator<Id> keyedIds) {
        values = new StreamCodec(
                classLoader, maxNestingDepth, new AddressForm(job, holdsKeyedArrays, keyedIds, handles));
    }

    /** Returns the codec for a checkpoint of phases. Its records wrap each element's object in two arrays. */
    public static MemberCodec forPhases(int job, ClassLoader classLoader, int maxNestingDepth) {
        return new MemberCodec(job, classLoader, maxNestingDepth + 2, true, UnaryOperator.identity());
    }

    /**
     * Returns the codec for the rows of stored elements. It keeps {@link #classesMet}.
     *
     * @param keyedIds gives this job's id for the stored one of a keyed array or an element
     */
    public static MemberCodec forRows(
            int job, ClassLoader classLoader, int maxNestingDepth, UnaryOperator<Id> keyedIds) {
        MemberCodec codec = new MemberCodec(job, classLoader, maxNestingDepth, true, keyedIds);
        codec.values.noteClassesIn(codec.classesMet);
        return codec;
    }

    /** Returns the classes that it has written or read since the caller last cleared this set. */
    public Set<Class<?>> classesMet() {
        return classesMet;
    }

    /** Returns the schemas of some of the classes that it has written. */
    public List<ClassSchema> schemasOf(Set<Class<?>> classes) {
        return values.schemasOf(classes);
    }

    public void write(SavedMember member, OutputStream out) throws IOException {
        List<@Nullable Object> all = new ArrayList<>();
        all.add(member.state());
        all.add(member.splits());
        for (SavedMember.SavedMessage message : member.unread()) {
            all.addAll(List.of(message.context(), message.source(), message.tag()));
            all.add(message.value());
        }
        values.write(all, out);
    }

    public SavedMember read(InputStream in) throws IOException {
        List<@Nullable Object> all = values.read(in);
        List<SavedMember.SavedMessage> unread = new ArrayList<>();
        for (int at = VALUES_BEFORE_MESSAGES; at < all.size(); at += VALUES_PER_MESSAGE) {
            unread.add(new SavedMember.SavedMessage(
                    (Long) requireNonNull(all.get(at)),
                    (ChareProxy) requireNonNull(all.get(at + 1)),
                    (Tag<?>) requireNonNull(all.get(at + 2)),
                    all.get(at + 3)));
        }
        return new SavedMember(all.getFirst(), (Integer) requireNonNull(all.get(1)), unread);
    }

    /** Returns a record's unread messages. It decodes nothing if there are none. */
    List<SavedMember.SavedMessage> readUnread(InputStream record) throws IOException {
        // A record begins with its count of values, as a varint, and a count this small takes one byte.
        PushbackInputStream in = new PushbackInputStream(record);
        int firstByte = in.read();
        in.unread(firstByte);
        return firstByte == VALUES_BEFORE_MESSAGES ? List.of() : read(in).unread();
    }

    /** Returns the handles of the shared values in all that it has written, each once. */
    public List<SharedRef> sharedHandles() {
        return List.copyOf(handles);
    }

    List<ClassSchema> schemas() {
        return values.schemas();
    }
}
