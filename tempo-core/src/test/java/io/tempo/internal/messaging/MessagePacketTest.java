package io.tempo.internal.messaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Placement;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class MessagePacketTest {
    private static final int JOB = 7;
    private static final byte[] VALUE = {1, 2, 3};

    private final ChareRef source = new ChareRef(new Id(JOB, 1, 4, Id.Kind.CHARE, ""), 0, 0, 1);
    private final CollectionRef array =
            CollectionRef.of(new Id(JOB, 0, 9, Id.Kind.ARRAY, ""), new Placement.Blocks(6, 2));

    @Property(tries = 100, seed = "1")
    void aHeaderKeepsBothAddressesAndTheTag(@ForAll long seed) {
        Random random = new Random(seed);
        ChareRef from = randomAddress(random);
        ChareRef to = randomAddress(random);
        Tag<Object> plain = Tag.of(randomText(random));
        Tag<Object> tag = random.nextBoolean() ? plain : plain.at(random.nextBoolean() ? 0 : random.nextLong());

        MessagePacket.Header header = MessagePacket.readHeader(MessagePacket.toOne(from, to, tag, VALUE), JOB);
        assertThat(header).isEqualTo(new MessagePacket.Header(to.id(), to.context(), from, tag, to.index()));
        // The equality of addresses leaves these out.
        assertThat(header.source().node()).isEqualTo(from.node());
        assertThat(header.source().id().kind()).isEqualTo(from.id().kind());
        assertThat(header.source().id().name()).isEqualTo(from.id().name());
    }

    @Test
    void aPacketForAllMembersOfANodeCountsThemAndListsNone() {
        byte[][] packet = MessagePacket.toAll(source, array, 0, 1, Tag.of("t"), VALUE);
        assertThat(MessagePacket.readHeader(packet, JOB).indexOrCount()).isEqualTo(3);
        assertThat(MessagePacket.readIndices(packet)).isNull();
    }

    @Test
    void aPacketForASplitListsTheOriginalIndicesOfItsMembersOnThatNode() {
        CollectionRef split = array.split(new int[] {5, 0, 3}, 8);
        byte[][] packet = MessagePacket.toAll(source, split, 8, split.rankMap().rankOfNode(1), Tag.of("t"), VALUE);
        assertThat(MessagePacket.readIndices(packet)).containsExactly(5, 3);
        assertThat(MessagePacket.readHeader(packet, JOB).context()).isEqualTo(8);
    }

    private static ChareRef randomAddress(Random random) {
        List<Id.Kind> kinds = List.of(Id.Kind.values());
        Id.Kind kind = kinds.get(random.nextInt(kinds.size()));
        Id id = new Id(JOB, random.nextInt(100), random.nextLong(), kind, randomText(random));
        return new ChareRef(id, random.nextInt(1 << 30), random.nextLong(), random.nextInt(100));
    }

    /** It can hold any char, even half a surrogate pair. */
    private static String randomText(Random random) {
        StringBuilder text = new StringBuilder("x");
        random.ints(random.nextInt(200), 0, 1 << Character.SIZE).forEach(code -> text.append((char) code));
        return text.toString();
    }
}
