package io.tempo.internal.layout;

/** A block-cyclic layout: block {@code b} belongs to owner {@code b % owners}. */
public record Cyclic(long length, int owners, long blockLength) implements LayoutImpl {
    public Cyclic {
        LayoutImpl.checkSize(length, owners);
        if (blockLength < 1) {
            throw new IllegalArgumentException(
                    "A block needs at least one element, but its length is " + blockLength + ".");
        }
    }

    @Override
    public long count(int owner) {
        check(owner, owners, "owner");
        long fullBlocks = length / blockLength;
        long next = fullBlocks % owners;
        return fullBlocks / owners * blockLength
                + (owner < next ? blockLength : owner == next ? length % blockLength : 0);
    }

    @Override
    public long globalOffset(int owner, long localOffset) {
        check(localOffset, count(owner), "local offset");
        return (localOffset / blockLength * owners + owner) * blockLength + localOffset % blockLength;
    }

    @Override
    public int ownerOf(long globalOffset) {
        check(globalOffset, length, "offset");
        return (int) (globalOffset / blockLength % owners);
    }

    @Override
    public long localOffset(long globalOffset) {
        check(globalOffset, length, "offset");
        return globalOffset / blockLength / owners * blockLength + globalOffset % blockLength;
    }

    @Override
    public long runEnd(long globalOffset) {
        return owners == 1
                ? length
                : globalOffset + Math.min(length - globalOffset, blockLength - globalOffset % blockLength);
    }

    @Override
    public long fingerprint() {
        return LayoutImpl.mix(LayoutImpl.mix(LayoutImpl.mix(2, length), owners), blockLength);
    }

    @Override
    public String toString() {
        return "blockCyclic(length " + length + ", " + owners + " owners, blocks of " + blockLength + ")";
    }
}
