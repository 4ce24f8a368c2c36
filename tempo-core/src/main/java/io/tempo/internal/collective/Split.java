package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.collective.SplitChoices.Choice;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One member's call of {@code split}. The nodes exchange the colours and keys, and each node then works out the new
 * collections, or teams, of its own members.
 *
 * @param <G> what the runtime makes of a new team, once on each node that has members of it
 */
public final class Split<G> extends Collective<Split.Place<G>> {
    private static final Comparator<Choice> TEAM_ORDER =
            Comparator.comparingInt(Choice::key).thenComparingInt(Choice::index);

    private final Choice choice;
    private final TeamFactory<G> teamFactory;
    private @Nullable Place<G> place;

    /** A member's new team, and its index there. */
    public record Place<G>(G team, int index) {}

    /** Makes a team from its members' present indices, in their new order. */
    public interface TeamFactory<G> {
        G found(int[] members, long context);
    }

    /**
     * {@code context} is a new, unique number for the team's addresses. A team uses the one that its first member gave.
     */
    public Split(LocalRank localRank, int index, int color, int key, long context, TeamFactory<G> teamFactory) {
        super(localRank, Call.of("split", Call.NONE));
        this.choice = new Choice(index, color, key, context);
        this.teamFactory = teamFactory;
    }

    @Override
    public @Nullable Object run(List<Collective<?>> local, Port port) {
        List<Choice> own = local.stream().map(part -> ((Split<?>) part).choice).toList();
        Map<Integer, List<Choice>> byColor = new LinkedHashMap<>();
        for (Choice its : own) {
            byColor.computeIfAbsent(its.color(), color -> new ArrayList<>(2)).add(its);
        }
        if (port.ranks() > 1) {
            SplitChoices.exchange(port, localRank, own, its -> {
                List<Choice> team = byColor.get(its.color());
                if (team != null) {
                    team.add(its);
                }
            });
        }
        byColor.values().forEach(team -> found(team, local));
        return null;
    }

    @SuppressWarnings("unchecked") // All parts of one call come from the same method.
    private void found(List<Choice> choices, List<Collective<?>> local) {
        choices.sort(TEAM_ORDER);
        int[] members = choices.stream().mapToInt(Choice::index).toArray();
        G team = teamFactory.found(members, choices.getFirst().context());
        for (int index = 0; index < members.length; index++) {
            if (localRank.holds(members[index])) {
                ((Split<G>) local.get(localRank.rankMap().slotOf(members[index]))).place = new Place<>(team, index);
            }
        }
    }

    @Override
    public Place<G> finish(@Nullable Object shared) {
        return requireNonNull(place);
    }
}
