/**
 * Turns a value into a private copy or into bytes: {@link io.tempo.internal.codec.Codec} for messages, and
 * {@link io.tempo.internal.codec.StreamCodec} for checkpoints. It picks a serializer for each class, and keeps the
 * class names and numbers that checkpoints hold. {@code JavaFormSerializer} is here, and not with the other
 * serializers, because checkpoints hold the names of its nested classes.
 */
@NullMarked
package io.tempo.internal.codec;

import org.jspecify.annotations.NullMarked;
