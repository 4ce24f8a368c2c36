package io.tempo.internal.codec.value;

/** Marks Tempo's own live objects, which cannot be copied: a value that holds one is refused. */
public interface NodeBound {
    /** Says, in one sentence, what to send or capture instead. */
    String copyAdvice();
}
