package io.tempo.samples.amr;

import java.util.HashMap;
import java.util.Map;

/** The same model in one thread, as a map from each leaf to its mass. The sample checks its result against this. */
final class SerialMesh {
    private final Model model;
    private Map<Quad, Long> leaves = new HashMap<>();
    int refinements;
    int coarsenings;

    SerialMesh(Model model) {
        this.model = model;
        seed(Quad.ROOT);
    }

    private void seed(Quad quad) {
        if (model.mustRefine(quad, model.firstMass(quad))) {
            quad.children().forEach(this::seed);
        } else {
            leaves.put(quad, model.firstMass(quad));
        }
    }

    void flow() {
        Map<Quad, Long> before = new HashMap<>(leaves);
        before.forEach((quad, mass) -> {
            for (Quad.Direction moving : Quad.Direction.values()) {
                leaves.merge(quad, -model.outflow(quad, mass), Long::sum);
                add(quad.neighbour(moving), moving, model.outflow(quad, mass));
            }
        });
    }

    private void add(Quad target, Quad.Direction moving, long mass) {
        for (int level = target.level(); level >= 0; level--) {
            if (leaves.computeIfPresent(target.ancestor(level), (leaf, known) -> known + mass) != null) {
                return;
            }
        }
        for (int index = 0; index < 2; index++) {
            add(target.childrenEntered(moving).get(index), moving, Model.share(mass, index, 2));
        }
    }

    void adapt() {
        Map<Quad, Long> next = new HashMap<>();
        leaves.forEach((quad, mass) -> {
            if (model.mustRefine(quad, mass)) {
                refinements++;
                for (int index = 0; index < 4; index++) {
                    next.put(quad.children().get(index), Model.share(mass, index, 4));
                }
            } else if (quad.level() > 0 && mustCoarsen(quad.parent())) {
                coarsenings += next.containsKey(quad.parent()) ? 0 : 1;
                next.merge(quad.parent(), mass, Long::sum);
            } else {
                next.put(quad, mass);
            }
        });
        leaves = next;
    }

    private boolean mustCoarsen(Quad parent) {
        return leaves.keySet().containsAll(parent.children())
                && model.mustCoarsen(
                        parent.children().stream().mapToLong(leaves::get).sum());
    }

    Summary summary() {
        Summary ofLeaves = leaves.entrySet().stream()
                .map(leaf -> Summary.ofLeaf(leaf.getKey(), leaf.getValue()))
                .reduce(Summary.NONE, Summary::plus);
        // A tree in which every inner cell has four children has one inner cell for every three leaves beyond the
        // first.
        return ofLeaves.plus(new Summary((leaves.size() - 1) / 3, 0, 0, 0));
    }
}
