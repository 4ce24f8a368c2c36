package io.tempo.samples.nas;

import io.tempo.Member;
import io.tempo.Tag;
import io.tempo.samples.support.Block;
import java.util.ArrayList;
import java.util.List;

/**
 * The halo exchange on one level of the MG kernel. A coarse level can have fewer planes than there are members. So a
 * plane may go to several members, and they need not be next to its owner.
 */
final class MgHalo {
    private static final Tag<double[]> BELOW = Tag.of("plane-below");
    private static final Tag<double[]> ABOVE = Tag.of("plane-above");

    private final Member self;
    private final MgSlab slab;
    private final List<Transfer> sends = new ArrayList<>();
    private final List<Transfer> receives = new ArrayList<>();

    private record Transfer(int partner, Tag<double[]> tag, int z) {}

    /** Plans the exchange from the slabs of all members, in index order. */
    MgHalo(Member self, List<MgSlab> slabs) {
        this.self = self;
        slab = slabs.get(self.index());
        for (int partner = 0; partner < slabs.size(); partner++) {
            Block theirs = slabs.get(partner).planes();
            plan(partner, theirs, BELOW, theirs.from() - 1, slab.planes().from() - 1);
            plan(partner, theirs, ABOVE, theirs.to(), slab.planes().to());
        }
    }

    private void plan(int partner, Block theirs, Tag<double[]> tag, int theyNeed, int weNeed) {
        int toSend = Math.floorMod(theyNeed, slab.side());
        if (slab.planes().contains(toSend)) {
            sends.add(new Transfer(partner, tag, toSend));
        }
        if (theirs.contains(Math.floorMod(weNeed, slab.side()))) {
            receives.add(new Transfer(partner, tag, weNeed));
        }
    }

    /** All levels can use the same tags, because the messages from one member arrive in the order of their sending. */
    void exchange(double[] field) {
        for (Transfer send : sends) {
            self.sendSlice(send.partner(), send.tag(), slab.plane(field, send.z()));
        }
        for (Transfer receive : receives) {
            self.receiveSlice(
                    receive.tag().from(self.collection().at(receive.partner())), slab.plane(field, receive.z()));
        }
    }
}
