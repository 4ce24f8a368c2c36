package io.tempo.internal.phases;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Key;
import io.tempo.internal.checkpoint.SavedMember;
import io.tempo.internal.codec.Codec;
import io.tempo.internal.element.Call;
import io.tempo.internal.element.ElementState;
import io.tempo.internal.element.LocalElement;
import io.tempo.internal.element.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Cuts a node's elements into blocks for a checkpoint, and turns each block into one record and back. */
final class ElementBlocks {
    /** A resume reads whole blocks, and can put a boundary only between two. So even a small array has this many. */
    private static final int FEWEST_BLOCKS = 64;

    private static final int MOST_IN_A_BLOCK = 1024;

    private ElementBlocks() {}

    /** Takes elements in the order of their positions. */
    static List<List<LocalElement>> cut(List<LocalElement> elements) {
        int size = Math.clamp(elements.size() / FEWEST_BLOCKS, 1, MOST_IN_A_BLOCK);
        return IntStream.range(0, Math.ceilDiv(elements.size(), size))
                .mapToObj(block -> elements.subList(block * size, Math.min(elements.size(), (block + 1) * size)))
                .toList();
    }

    /** In the record, the context of an unread message is its element's place in the block. */
    static SavedMember toRecord(List<ElementState> states, Codec codec) {
        List<SavedMember.SavedMessage> unread = new ArrayList<>();
        for (int place = 0; place < states.size(); place++) {
            for (Call call : states.get(place).calls()) {
                Call.TaggedMessage message = (Call.TaggedMessage) call;
                unread.add(new SavedMember.SavedMessage(
                        place, message.source(), message.tag(), message.value().open(codec)[0]));
            }
        }
        Object[] columns = {
            states.stream().mapToLong(state -> state.key().position()).toArray(),
            states.stream().map(state -> state.key().bytes()).toArray(),
            states.stream().map(ElementState::object).toArray()
        };
        return new SavedMember(columns, 0, unread);
    }

    static List<ElementState> fromRecord(SavedMember record) {
        Object[] columns = (Object[]) requireNonNull(record.state());
        long[] positions = (long[]) columns[0];
        Object[] keys = (Object[]) columns[1];
        @Nullable Object[] objects = (Object[]) columns[2];
        List<ElementState> states = IntStream.range(0, positions.length)
                .mapToObj(place -> new ElementState(
                        new Key((byte[]) keys[place], positions[place]), objects[place], new ArrayList<>(0)))
                .toList();
        for (SavedMember.SavedMessage message : record.unread()) {
            states.get((int) message.context())
                    .calls()
                    .add(new Call.TaggedMessage(
                            (ChareRef) message.source(), message.tag(), Values.ofSnapshot(message.value())));
        }
        return states;
    }
}
