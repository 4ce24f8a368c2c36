package io.tempo;

public class ChareStoppedError extends Error {
    public ChareStoppedError(String message) {}
}
