package io.tempo.samples.nas;

/**
 * Runs a long loop as many short calls. The JIT then compiles the loop as a whole method within the first pass. A single
 * call would have to be replaced on the stack, which gives slower code, and be compiled again for the next pass.
 */
final class Chunks {
    private static final int LENGTH = 1024;

    private Chunks() {}

    interface Loop {
        void run(int from, int to);
    }

    static void forEach(int length, Loop loop) {
        for (int from = 0; from < length; from += LENGTH) {
            loop.run(from, Math.min(length, from + LENGTH));
        }
    }
}
