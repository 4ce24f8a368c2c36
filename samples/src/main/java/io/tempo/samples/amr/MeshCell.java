package io.tempo.samples.amr;

import io.tempo.Element;
import java.time.Duration;
import java.util.List;

/**
 * A cell as an element. A call to all cells reaches each before any call that it has caused. So a cell computes its
 * outflows before it gets an inflow, and counts its offers from zero.
 */
final class MeshCell implements Cell {
    private static final Duration WORK = Duration.ofNanos(500);

    private final Element<Quad, Cell> self;
    private final Model model;
    private boolean isLeaf = true;
    private long mass;
    private int offers;
    private long offered;

    MeshCell(Element<Quad, Cell> self, Model model) {
        this.self = self;
        this.model = model;
    }

    private Cell cell(Quad quad) {
        return self.siblings().at(quad);
    }

    @Override
    public void seed() {
        mass = model.firstMass(self.key());
        isLeaf = !model.mustRefine(self.key(), mass);
        if (!isLeaf) {
            self.key().children().forEach(child -> cell(child).seed());
        }
    }

    @Override
    public void flow() {
        long outflow = isLeaf ? model.outflow(self.key(), mass) : 0;
        if (outflow > 0) {
            for (Quad.Direction moving : Quad.Direction.values()) {
                // The neighbour may not exist, and a call would make it. An ancestor does exist, and knows the way
                // down.
                Quad neighbour = self.key().neighbour(moving);
                cell(self.key().commonAncestor(neighbour)).inflow(neighbour, moving, outflow);
                mass -= outflow;
            }
        }
        self.declareWork(WORK);
    }

    @Override
    public void inflow(Quad target, Quad.Direction moving, long inflow) {
        int level = self.key().level();
        if (isLeaf) {
            mass += inflow;
        } else if (level < target.level()) {
            cell(target.ancestor(level + 1)).inflow(target, moving, inflow);
        } else {
            List<Quad> entered = target.childrenEntered(moving);
            for (int index = 0; index < 2; index++) {
                cell(entered.get(index)).inflow(entered.get(index), moving, Model.share(inflow, index, 2));
            }
        }
    }

    @Override
    public void adapt() {
        offers = 0;
        offered = 0;
        if (isLeaf && model.mustRefine(self.key(), mass)) {
            isLeaf = false;
            List<Quad> children = self.key().children();
            for (int index = 0; index < 4; index++) {
                cell(children.get(index)).fill(Model.share(mass, index, 4));
            }
        } else if (isLeaf && self.key().level() > 0) {
            cell(self.key().parent()).offer(mass);
        }
    }

    @Override
    public void offer(long childMass) {
        offered += childMass;
        if (++offers == 4 && model.mustCoarsen(offered)) {
            fill(offered);
            self.key().children().forEach(child -> cell(child).vanish());
        }
    }

    @Override
    public void fill(long newMass) {
        isLeaf = true;
        mass = newMass;
    }

    @Override
    public void vanish() {
        self.remove();
    }

    @Override
    public Summary summary() {
        return isLeaf ? Summary.ofLeaf(self.key(), mass) : Summary.INNER_CELL;
    }
}
