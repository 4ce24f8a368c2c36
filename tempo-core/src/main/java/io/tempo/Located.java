package io.tempo;

import java.io.Serializable;

/**
 * A number and where it was found, for {@link Op#minLocation} and {@link Op#maxLocation}.
 *
 * @param value the number
 * @param location any label, such as a member's index or an offset in a distributed array
 */
public record Located(double value, long location) implements Serializable {}
