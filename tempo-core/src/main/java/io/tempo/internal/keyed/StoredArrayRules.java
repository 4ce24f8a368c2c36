package io.tempo.internal.keyed;

import io.tempo.CheckpointException;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.settings.StepSettings;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** On node 0, refuses the stored arrays that could not keep their promises. */
public final class StoredArrayRules {
    private static final String PHASES_PROBLEM =
            "stored elements do not roll back, so phases that go back to a checkpoint"
                    + " would call them a second time. If that does no harm, set tempo.checkpoint.on-changed-send = warn";

    private final Supplier<List<KeyedArray>> arrays;
    private final boolean allowsRepeatedCalls;
    private volatile boolean arePhasesSaved;

    StoredArrayRules(NodeContext node, Supplier<List<KeyedArray>> arrays) {
        this.arrays = arrays;
        this.allowsRepeatedCalls = node.settings().steps().onChangedSend() == StepSettings.OnChangedSend.WARN;
    }

    private Stream<KeyedArray> running() {
        return arrays.get().stream().filter(array -> array.definition.isStored() && !array.isHalted());
    }

    /** Returns why an array cannot be made now, if there is a reason. */
    Optional<String> obstacleTo(String name, boolean isStored) {
        if (!isStored) {
            return Optional.empty();
        }
        if (running().anyMatch(array -> array.id.name().equals(name))) {
            return Optional.of("the job has a stored array of that name already, and both would have the same rows");
        }
        return arePhasesSaved && !allowsRepeatedCalls ? Optional.of(PHASES_PROBLEM) : Optional.empty();
    }

    /** Says that phases with checkpoints begin, and throws if they must not. */
    public void beginPhases() {
        Optional<KeyedArray> stored = running().findFirst();
        if (stored.isPresent() && !allowsRepeatedCalls) {
            throw new CheckpointException("The phases cannot begin while the job has the array " + stored.get().id
                    + ": " + PHASES_PROBLEM + ".");
        }
        arePhasesSaved = true;
    }

    public void endPhases() {
        arePhasesSaved = false;
    }
}
