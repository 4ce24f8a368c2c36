/**
 * The Kryo serializers, one for each kind of class. They reach the Kryo that calls them only through {@link
 * io.tempo.internal.codec.serializer.SerializerContext}.
 */
@NullMarked
package io.tempo.internal.codec.serializer;

import org.jspecify.annotations.NullMarked;
