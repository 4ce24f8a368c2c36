package io.tempo.internal.codec.serializer;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import java.io.ObjectInputValidation;
import org.jspecify.annotations.Nullable;

/**
 * What a serializer may ask about the value that is being written or read. The Kryo that calls the serializer
 * implements it, so serializers need not know the class that picks them.
 */
public interface SerializerContext {
    static SerializerContext of(Kryo kryo) {
        return (SerializerContext) kryo;
    }

    /** Returns where to note the objects that may not be rebuilt as they were. */
    CopyRisks risks();

    /**
     * Writes the parts of an object that the reader builds from its parts, such as a record. A part that refers back to
     * the object is refused, because the reader would meet that reference before the object exists.
     */
    void writeParts(Object owner, Runnable writer);

    /** Makes the object that is written next arrive as a separate copy, to which nothing else refers. */
    void unshare(Object next);

    /** Returns what to write in place of an object that an exception refers to. Null leaves the object out. */
    @Nullable
    Object exceptionPart(Object part);

    /** Tells whether a part of the value that is being read has referred back to a half-built object. */
    boolean hasMetCycle();

    /** Runs {@code action} once the whole value has been read. */
    void afterRead(Runnable action);

    /** Runs a validation of Java's serialization once the whole value has been read. */
    void validateAfterRead(ObjectInputValidation callback, int priority);

    /** Loads a class by the name that it is stored under. */
    Class<?> loadClass(String storedName) throws ClassNotFoundException;

    /**
     * Tells whether the elements of an array in a checkpoint of format 1 were written without their class.
     *
     * @param ahead a copy of the next bytes, which start with an element that is not null
     * @param innermost the element class, or for an array of arrays the class at the bottom
     */
    boolean omitsElementClass(Input ahead, Class<?> element, Class<?> innermost);
}
