/**
 * Keeps the objects of stored elements in the job's {@link io.tempo.spi.Store}. It knows nothing of calls or of other nodes.
 *
 * <p>A {@link StoredElement} is an object in memory, with what this node knows of its row. Its {@link StoredArray} loads
 * and saves it, in the form of {@link RowCodec}. The node's {@link StoreClient} takes the reads and writes of all arrays to
 * the store, in batches and on background strands.
 */
@NullMarked
package io.tempo.internal.stored;

import org.jspecify.annotations.NullMarked;
