package io.tempo.internal.keyed;

import io.tempo.internal.actor.NodeRegistry;
import io.tempo.internal.address.Key;
import io.tempo.internal.chare.PendingResult;
import io.tempo.internal.codec.KeyCodec;
import io.tempo.internal.stored.StoreResult;
import io.tempo.internal.stored.StoredArray;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Wait;
import java.util.List;

/** Lets {@code size}, {@code gather}, {@code reduce} and {@code all} include the elements that are only in the store. */
final class StoredKeys {
    private StoredKeys() {}

    /** Counts the rows. The caller's earlier calls must have ended. */
    static long count(KeyedArray array, StoredArray store) {
        return await(array, store.count(), "counted");
    }

    /** Lists the keys of the rows. The caller's earlier calls must have ended. It runs the program's locator. */
    static List<Key> list(KeyedArray array, StoredArray store, ClassLoader classLoader) {
        return await(array, store.keys(), "listed").stream()
                .map(bytes -> array.definition.locator() == null
                        ? Key.hashed(bytes)
                        : array.locate(KeyCodec.decode(bytes, classLoader), bytes))
                .toList();
    }

    private static <T> T await(KeyedArray array, Signal<StoreResult<T>> answer, String participle) {
        Wait wait = () -> "for the stored elements of " + array.id + " to be " + participle;
        return NodeRegistry.asChare(
                        KeyedArray.addressOf(array.id),
                        (runtime, caller) ->
                                new PendingResult<StoreResult<T>, StoreResult<T>>(caller, answer, wait, same -> same))
                .await()
                .orThrow("The elements of " + array.id + " cannot be " + participle);
    }
}
