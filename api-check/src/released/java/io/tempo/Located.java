package io.tempo;

import java.io.Serializable;

public record Located(double value, long location) implements Serializable {}
