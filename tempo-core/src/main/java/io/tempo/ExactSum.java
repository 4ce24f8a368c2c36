package io.tempo;

import java.io.Serializable;
import java.math.BigInteger;
import java.util.Arrays;

/**
 * A sum of doubles with no rounding until it is read. So its value depends neither on the order of the numbers nor on
 * how they are divided among members. Add a member's numbers to one, and reduce with {@link Op#exactSum}.
 *
 * <p>It takes about 550 bytes, and is not safe for use by several threads at once.
 */
public final class ExactSum implements Serializable {
    private static final long serialVersionUID = 1;

    private static final int DIGIT_BITS = 32;
    private static final long DIGIT_MASK = (1L << DIGIT_BITS) - 1;
    private static final int FRACTION_BITS = 52;
    private static final int LEAST_EXPONENT = Double.MIN_EXPONENT - FRACTION_BITS;

    /** The 2,098 bits from the least double to the greatest, and room for carries. */
    private static final int DIGITS = 68;

    /** A digit has 31 spare bits, so carries can wait this long. */
    private static final int ADDS_BETWEEN_CARRIES = 1 << 29;

    /** The finite part, as a multiple of {@link Double#MIN_VALUE}, with the least significant digit first. */
    private final long[] digits = new long[DIGITS];

    /** The additions since the last carry. */
    private int adds;

    /** The plain sum of the infinities and NaNs. */
    private double nonFinite;

    /** Makes an empty sum, whose value is zero. */
    public ExactSum() {}

    /** Returns the sum of these numbers. */
    public static ExactSum of(double... values) {
        ExactSum sum = new ExactSum();
        for (double value : values) {
            sum.add(value);
        }
        return sum;
    }

    /** Returns one sum for each of these numbers, to reduce with {@link Op#exactSums}. */
    public static ExactSum[] ofEach(double... values) {
        return Arrays.stream(values).mapToObj(ExactSum::of).toArray(ExactSum[]::new);
    }

    /** Returns the {@link #doubleValue} of each of these sums. */
    public static double[] doubleValues(ExactSum[] sums) {
        return Arrays.stream(sums).mapToDouble(ExactSum::doubleValue).toArray();
    }

    /** Adds a number to this sum, and returns this sum. */
    public ExactSum add(double value) {
        if (!Double.isFinite(value)) {
            nonFinite += value;
            return this;
        }
        long bits = Double.doubleToRawLongBits(value);
        int exponent = (int) (bits >>> FRACTION_BITS) & 0x7ff;
        long significand = (bits & ((1L << FRACTION_BITS) - 1)) | (exponent == 0 ? 0 : 1L << FRACTION_BITS);
        int position = Math.max(0, exponent - 1);
        int digit = position / DIGIT_BITS;
        int shift = position % DIGIT_BITS;
        long sign = bits < 0 ? -1 : 1;
        long upper = significand >>> (DIGIT_BITS - shift);
        digits[digit] += sign * ((significand << shift) & DIGIT_MASK);
        digits[digit + 1] += sign * (upper & DIGIT_MASK);
        digits[digit + 2] += sign * (upper >>> DIGIT_BITS);
        if (++adds == ADDS_BETWEEN_CARRIES) {
            carry();
        }
        return this;
    }

    /** Adds another sum to this one, and returns this one. */
    public ExactSum add(ExactSum other) {
        for (int digit = 0; digit < DIGITS; digit++) {
            digits[digit] += other.digits[digit];
        }
        nonFinite += other.nonFinite;
        carry();
        return this;
    }

    private void carry() {
        for (int digit = 0; digit < DIGITS - 1; digit++) {
            digits[digit + 1] += digits[digit] >> DIGIT_BITS;
            digits[digit] &= DIGIT_MASK;
        }
        adds = 0;
    }

    /** Returns the nearest double. Zero is positive. Infinities and NaNs give what {@code +} gives. */
    public double doubleValue() {
        if (nonFinite != 0) {
            return nonFinite;
        }
        BigInteger total = BigInteger.ZERO;
        for (int digit = DIGITS - 1; digit >= 0; digit--) {
            total = total.shiftLeft(DIGIT_BITS).add(BigInteger.valueOf(digits[digit]));
        }
        BigInteger size = total.abs();
        int dropped = Math.max(0, size.bitLength() - (Long.SIZE - 2));
        // Set the lowest bit if any dropped bit was set (a sticky bit), so that the conversion below rounds correctly.
        long kept = size.shiftRight(dropped).longValue() | (dropped > 0 && size.getLowestSetBit() < dropped ? 1 : 0);
        return total.signum() * Math.scalb((double) kept, dropped + LEAST_EXPONENT);
    }

    @Override
    public String toString() {
        return Double.toString(doubleValue());
    }
}
