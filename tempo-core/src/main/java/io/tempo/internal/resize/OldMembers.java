package io.tempo.internal.resize;

import io.tempo.CheckpointException;
import io.tempo.Member;
import io.tempo.Steps;
import io.tempo.TempoException;
import io.tempo.internal.checkpoint.DamageException;
import io.tempo.internal.checkpoint.MemberCodec;
import io.tempo.internal.checkpoint.Part;
import io.tempo.internal.checkpoint.SavedMember;
import io.tempo.internal.task.ErrorText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the states of a checkpoint's members for the new members on one node. It keeps no state that it has read. Any
 * thread may call it.
 */
public final class OldMembers {
    private final Path checkpoint;
    private final List<Part> parts;
    private final int count;
    private final Supplier<MemberCodec> newCodec;
    private final AtomicInteger readersLeft;

    // The new members share these, since each would otherwise read a whole index and build a Kryo for a single state.
    private final Map<Part, Part.Index> indices = new ConcurrentHashMap<>();
    private final Queue<MemberCodec> idleCodecs = new ConcurrentLinkedQueue<>();

    /** @param readers how many new members will call {@link #resize} */
    public OldMembers(Path checkpoint, List<Part> parts, Supplier<MemberCodec> newCodec, int readers) {
        this.checkpoint = checkpoint;
        this.parts = parts;
        this.count = parts.stream().mapToInt(Part::members).sum();
        this.newCodec = newCodec;
        this.readersLeft = new AtomicInteger(readers);
    }

    /** Runs the program's function for one new member, and returns that member's state. */
    public @Nullable Object resize(Steps.Resize<@Nullable Object> function, Member self) throws Exception {
        try (SavedStates saved = new SavedStates(count, this::stateOf)) {
            return function.run(self, saved);
        } finally {
            if (readersLeft.decrementAndGet() == 0) {
                indices.clear();
                idleCodecs.clear();
            }
        }
    }

    private @Nullable Object stateOf(int member) {
        try {
            return read(member).state();
        } catch (IOException | TempoException e) {
            CheckpointException failure = new CheckpointException("The state of member " + member
                    + " cannot be read from " + checkpoint + ": " + ErrorText.describe(e) + ".");
            failure.addSuppressed(e);
            throw failure;
        }
    }

    private SavedMember read(int member) throws IOException {
        for (Part part : parts) {
            if (part.first() <= member && member <= part.last() && indexOf(part).has(member)) {
                MemberCodec idle = idleCodecs.poll();
                MemberCodec codec = idle != null ? idle : newCodec.get();
                SavedMember saved = part.read(checkpoint, indexOf(part), member, codec);
                // A codec that has thrown is of no more use, so only this path returns it.
                idleCodecs.add(codec);
                return saved;
            }
        }
        throw new DamageException("no part holds that member");
    }

    private Part.Index indexOf(Part part) throws IOException {
        Part.Index index = indices.get(part);
        if (index == null) {
            index = part.readIndex(checkpoint);
            indices.put(part, index);
        }
        return index;
    }
}
