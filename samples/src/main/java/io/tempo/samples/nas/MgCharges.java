package io.tempo.samples.nas;

import io.tempo.Member;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * The right-hand side of the MG kernel. Each point draws a random number. The ten points with the greatest get +1, the
 * ten with the least get -1, and all others get 0.
 */
final class MgCharges {
    private static final long SEED = 314_159_265;
    private static final int OF_EACH_SIGN = 10;
    private static final Comparator<Draw> BY_VALUE = Comparator.comparingDouble(Draw::value);

    private final double sign;
    private final PriorityQueue<Draw> greatest = new PriorityQueue<>(BY_VALUE);
    private double threshold = Double.NEGATIVE_INFINITY;

    /** A point, with its random number times the sign of the charge. */
    private record Draw(double value, int z, int offsetInPlane) {}

    private MgCharges(double sign) {
        this.sign = sign;
    }

    /** Returns this member's slab of the right-hand side. All members must call it. */
    static double[] field(Member self, MgSlab slab) {
        int planeLength = slab.side() * slab.side();
        NasRandom random =
                new NasRandom(SEED, (long) planeLength * slab.planes().from());
        MgCharges positive = new MgCharges(+1);
        MgCharges negative = new MgCharges(-1);
        for (int z = slab.planes().from(); z < slab.planes().to(); z++) {
            for (int offset = 0; offset < planeLength; offset++) {
                double number = random.next();
                positive.consider(number, z, offset);
                negative.consider(number, z, offset);
            }
        }
        double[] field = slab.newField();
        positive.place(self, slab, field);
        negative.place(self, slab, field);
        return field;
    }

    private void consider(double number, int z, int offsetInPlane) {
        if (sign * number > threshold) {
            greatest.add(new Draw(sign * number, z, offsetInPlane));
            if (greatest.size() > OF_EACH_SIGN) {
                threshold = greatest.remove().value();
            }
        }
    }

    private void place(Member self, MgSlab slab, double[] field) {
        List<Draw> mine = List.copyOf(greatest);
        for (Draw draw : self.allreduce(mine, MgCharges::greatestOf)) {
            if (slab.planes().contains(draw.z())) {
                field[slab.row(draw.z(), 0) + draw.offsetInPlane()] = sign;
            }
        }
    }

    private static List<Draw> greatestOf(List<Draw> some, List<Draw> others) {
        List<Draw> all = new ArrayList<>(some);
        all.addAll(others);
        all.sort(BY_VALUE.reversed());
        return List.copyOf(all.subList(0, Math.min(all.size(), OF_EACH_SIGN)));
    }
}
