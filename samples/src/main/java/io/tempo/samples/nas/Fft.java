package io.tempo.samples.nas;

/**
 * Radix-2 Fourier transforms of many lines of one length, without scaling.
 *
 * <p>A batch of lines is copied into arrays that each hold one point of every line. A butterfly is then a loop over the
 * lines with one index for all arrays, which the JIT vectorises.
 */
final class Fft {
    /** Enough lines to pay for the start of a vector loop, and few enough for a batch to stay in the cache. */
    private static final int BATCH = 128;

    private final int length;
    private final double[] cosines;
    private final double[] sines;
    private final double[][] re;
    private final double[][] im;

    enum Direction {
        FORWARD,
        INVERSE
    }

    /**
     * Where lines lie in an array. The real part of point p of line l is {@code l * lineStride + p * pointStride} after
     * the start, and its imaginary part is {@code imaginaryOffset} after that.
     */
    record Lines(int count, int lineStride, int pointStride, int imaginaryOffset) {}

    /** Prepares for lines whose length is a power of two, and at least 2. */
    Fft(int length) {
        this.length = length;
        cosines = new double[length / 2];
        sines = new double[length / 2];
        re = new double[length][BATCH];
        im = new double[length][BATCH];
    }

    /** Must precede the first transform. It is not part of the constructor, because NAS times it. */
    void computeRootsOfUnity() {
        for (int k = 0; k < length / 2; k++) {
            cosines[k] = Math.cos(2 * Math.PI * k / length);
            sines[k] = -Math.sin(2 * Math.PI * k / length);
        }
    }

    /** Transforms the lines in place. */
    void transform(Direction direction, double[] data, int start, Lines lines) {
        // The inverse transform is the forward one with the real and imaginary parts swapped.
        double[][] forReal = direction == Direction.FORWARD ? re : im;
        double[][] forImaginary = direction == Direction.FORWARD ? im : re;
        for (int line = 0; line < lines.count(); line += BATCH) {
            int count = Math.min(BATCH, lines.count() - line);
            int first = start + line * lines.lineStride();
            loadBitReversed(data, first, lines, count, forReal);
            loadBitReversed(data, first + lines.imaginaryOffset(), lines, count, forImaginary);
            combine(count);
            store(forReal, data, first, lines, count);
            store(forImaginary, data, first + lines.imaginaryOffset(), lines, count);
        }
    }

    private void loadBitReversed(double[] data, int first, Lines lines, int count, double[][] batch) {
        int shift = Integer.numberOfLeadingZeros(length - 1);
        for (int point = 0; point < length; point++) {
            double[] values = batch[Integer.reverse(point) >>> shift];
            gather(data, first + point * lines.pointStride(), lines.lineStride(), values, count);
        }
    }

    private void store(double[][] batch, double[] data, int first, Lines lines, int count) {
        for (int point = 0; point < length; point++) {
            scatter(batch[point], count, data, first + point * lines.pointStride(), lines.lineStride());
        }
    }

    private static void gather(double[] data, int first, int stride, double[] values, int count) {
        if (stride == 1) {
            System.arraycopy(data, first, values, 0, count);
        } else {
            for (int i = 0; i < count; i++) values[i] = data[first + i * stride];
        }
    }

    private static void scatter(double[] values, int count, double[] data, int first, int stride) {
        if (stride == 1) {
            System.arraycopy(values, 0, data, first, count);
        } else {
            for (int i = 0; i < count; i++) data[first + i * stride] = values[i];
        }
    }

    /** Joins two transforms into one of twice the size as soon as both are done, while they are still in the cache. */
    private void combine(int count) {
        for (int end = 2; end <= length; end += 2) {
            for (int size = 2; size <= Integer.lowestOneBit(end); size *= 2) {
                join(end - size, size / 2, count);
            }
        }
    }

    private void join(int from, int half, int count) {
        int rootStride = length / (2 * half);
        for (int k = 0; k < half; k++) {
            int even = from + k;
            int odd = even + half;
            butterflies(re[even], im[even], re[odd], im[odd], cosines[k * rootStride], sines[k * rootStride], count);
        }
    }

    private static void butterflies(
            double[] evenRe, double[] evenIm, double[] oddRe, double[] oddIm, double cos, double sin, int count) {
        for (int i = 0; i < count; i++) {
            double turnedRe = cos * oddRe[i] - sin * oddIm[i];
            double turnedIm = cos * oddIm[i] + sin * oddRe[i];
            double keptRe = evenRe[i];
            double keptIm = evenIm[i];
            evenRe[i] = keptRe + turnedRe;
            evenIm[i] = keptIm + turnedIm;
            oddRe[i] = keptRe - turnedRe;
            oddIm[i] = keptIm - turnedIm;
        }
    }
}
