package io.tempo.internal.collective.base;

import io.tempo.internal.codec.Codec;
import java.util.List;

/** How whole folds travel between the nodes of one collective call. */
public interface FoldSteps {
    void send(int rank, int step, Fold fold);

    List<Fold.Subtree> receive(int rank, int step);

    /** Encodes the values, which may be anything. */
    static FoldSteps encoded(Port port, Codec codec) {
        return new FoldSteps() {
            @Override
            public void send(int rank, int step, Fold fold) {
                port.send(rank, step, fold.encode(codec));
            }

            @Override
            public List<Fold.Subtree> receive(int rank, int step) {
                return Fold.decode(codec, port.receive(rank, step));
            }
        };
    }

    /** Sends the values in bulk. They are primitive arrays of this length. */
    static FoldSteps inBulk(ArraySteps arrays, int length) {
        return new FoldSteps() {
            @Override
            public void send(int rank, int step, Fold fold) {
                arrays.send(rank, step, fold, 0, length);
            }

            @Override
            public List<Fold.Subtree> receive(int rank, int step) {
                return arrays.receive(rank, step);
            }
        };
    }
}
