package io.tempo.internal.bulk;

import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** Blocks of elements at equal distances in one array or buffer. The last block may be short. */
final class StridedRegion extends Region {
    private static final int ONE_BLOCK = Integer.MAX_VALUE;

    final Object storage;
    final int offset;
    private final int blockLength;
    private final int stride;

    StridedRegion(Object storage, int offset, Shape shape, int blockLength, int stride) {
        super(shape);
        this.storage = storage;
        this.offset = offset;
        this.blockLength = blockLength;
        this.stride = stride;
    }

    static StridedRegion contiguous(Object storage, int offset, Shape shape) {
        return new StridedRegion(storage, offset, shape, ONE_BLOCK, 0);
    }

    /** Returns the index after that of the last element. There must be one. */
    int end() {
        int last = length() - 1;
        return offset + last / blockLength * stride + last % blockLength + 1;
    }

    @Override
    void forEachRun(int from, int count, int done, RunVisitor visitor) {
        if (blockLength == ONE_BLOCK) {
            visitor.visit(storage, offset + from, count, done);
            return;
        }
        int skipped = from % blockLength;
        for (int block = from / blockLength, visited = 0; visited < count; block++) {
            int length = Math.min(blockLength - skipped, count - visited);
            visitor.visit(storage, offset + block * stride + skipped, length, done + visited);
            visited += length;
            skipped = 0;
        }
    }

    @Override
    public @Nullable Object wholeArray() {
        return shape().isFlat() && length() == Array.getLength(storage) ? storage : null;
    }
}
