package io.tempo.internal.address;

import io.tempo.ArrayProxy;
import io.tempo.ChareProxy;
import io.tempo.CollectionProxy;
import io.tempo.GroupProxy;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The address of a collection. */
public abstract sealed class CollectionRef implements Ref, CollectionProxy {
    private final Id id;
    private final Placement placement;

    /** Built on first use. Several threads may each build it, which is harmless because its fields are final. */
    private transient @Nullable RankMap rankMap;

    private CollectionRef(Id id, Placement placement) {
        this.id = id;
        this.placement = placement;
    }

    public static CollectionRef of(Id id, Placement placement) {
        return id.kind() == Id.Kind.GROUP ? new GroupRef(id, placement) : new ArrayRef(id, placement);
    }

    @Override
    public Id id() {
        return id;
    }

    public Placement placement() {
        return placement;
    }

    /** Returns the address of a split, whose members have the indices {@code originals} in their own collection. */
    public static CollectionRef ofSplit(Id id, Placement placement, long context, int[] originals) {
        return new SplitRef(id, placement, context, originals);
    }

    /** Returns this address with the placement of {@code whole}, the collection that its members were created in. */
    public CollectionRef placedAs(CollectionRef whole) {
        return this instanceof SplitRef split ? whole.split(split.originals, split.context) : whole;
    }

    /** Returns the context of the members' addresses. */
    public long context() {
        return ChareRef.OWN_CONTEXT;
    }

    public RankMap rankMap() {
        RankMap built = rankMap;
        if (built == null) {
            built = new RankMap(placement);
            rankMap = built;
        }
        return built;
    }

    @Override
    public int size() {
        return placement.size();
    }

    @Override
    public ChareRef at(int index) {
        return new ChareRef(id, originalIndex(checkIndex(index, "member")), context(), placement.nodeOf(index));
    }

    /** Returns the index that a member has in the collection that it was created in. */
    int originalIndex(int index) {
        return index;
    }

    /** Returns the address of some of these members, given in their new order. */
    public CollectionRef split(int[] members, long context) {
        Placement theirs =
                Placement.Runs.of(members.length, Integer.MAX_VALUE, index -> placement.nodeOf(members[index]));
        return new SplitRef(
                id,
                theirs,
                context,
                Arrays.stream(members).map(this::originalIndex).toArray());
    }

    /** Tells whether this is the address of a split, and not of all that one creation has made. */
    public boolean isSplit() {
        return this instanceof SplitRef;
    }

    /** Returns the indices that the members have in the collection that they were created in. */
    public int[] originalIndices() {
        return IntStream.range(0, size()).map(this::originalIndex).toArray();
    }

    /** Returns the members that a rank holds. */
    public LocalMembers localMembers(int rank) {
        return new LocalMembers(
                id,
                isSplit()
                        ? Arrays.stream(rankMap().members(rank))
                                .map(this::originalIndex)
                                .toArray()
                        : null);
    }

    /** Returns {@code index} if it is a member's. {@code role} is what the error calls it. */
    public int checkIndex(int index, String role) {
        if (index < 0 || index >= size()) {
            throw new IllegalArgumentException("There is no " + role + " " + index + " in " + this
                    + ", whose members are 0 to " + (size() - 1) + ".");
        }
        return index;
    }

    @Override
    public int indexOf(ChareProxy chare) {
        return chare instanceof ChareRef ref && ref.id().equals(id) && ref.context() == context() ? ref.index() : -1;
    }

    @Override
    public Iterator<ChareProxy> iterator() {
        return IntStream.range(0, size()).<ChareProxy>mapToObj(this::at).iterator();
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof CollectionRef ref && id.equals(ref.id) && context() == ref.context();
    }

    @Override
    public final int hashCode() {
        return id.hashCode() * 31 + Long.hashCode(context());
    }

    @Override
    public String toString() {
        return id.toString();
    }

    private static final class ArrayRef extends CollectionRef implements ArrayProxy {
        ArrayRef(Id id, Placement placement) {
            super(id, placement);
        }
    }

    private static final class GroupRef extends CollectionRef implements GroupProxy {
        GroupRef(Id id, Placement placement) {
            super(id, placement);
        }
    }

    private static final class SplitRef extends CollectionRef {
        private final long context;
        private final int[] originals;

        /**
         * A sorted table for {@link #indexOf}. An entry has a member's original index in its upper 32 bits, and its
         * index in this split in the lower 32.
         */
        private transient volatile long @Nullable [] byOriginal;

        SplitRef(Id id, Placement placement, long context, int[] originals) {
            super(id, placement);
            this.context = context;
            this.originals = originals;
        }

        @Override
        public long context() {
            return context;
        }

        @Override
        int originalIndex(int index) {
            return originals[index];
        }

        @Override
        public int indexOf(ChareProxy chare) {
            long original = super.indexOf(chare);
            long[] sorted = byOriginal;
            if (sorted == null) {
                sorted = IntStream.range(0, originals.length)
                        .mapToLong(index -> (long) originals[index] << Integer.SIZE | index)
                        .sorted()
                        .toArray();
                byOriginal = sorted;
            }
            int found = Arrays.binarySearch(sorted, original << Integer.SIZE);
            int at = found >= 0 ? found : -found - 1;
            return at < sorted.length && sorted[at] >> Integer.SIZE == original ? (int) sorted[at] : -1;
        }

        @Override
        public String toString() {
            return "the split of " + id() + " that begins with " + at(0);
        }
    }
}
