package io.tempo.internal.messaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Key;
import io.tempo.internal.address.Placement;
import io.tempo.internal.codec.KeyCodec;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class MessagePacketsTest {
    private static final int JOB = 7;
    private static final byte[] VALUE = {1, 2, 3};

    private final MessagePackets packets = new MessagePackets(JOB, 2);
    private final ChareRef source = new ChareRef(new Id(JOB, 1, 4, Id.Kind.CHARE, ""), 0, 0, 1);
    private final CollectionRef array =
            CollectionRef.of(new Id(JOB, 0, 9, Id.Kind.ARRAY, ""), new Placement.Blocks(6, 2));

    @Property(tries = 100, seed = "1")
    void aHeaderKeepsBothAddressesAndTheTag(@ForAll long seed) {
        Random random = new Random(seed);
        ChareRef from = randomAddress(random);
        // A message for an element goes by its key, and not in such a packet.
        ChareRef to = Stream.generate(() -> randomAddress(random))
                .filter(address -> address.id().kind() != Id.Kind.ELEMENT)
                .findFirst()
                .orElseThrow();
        Tag<Object> plain = Tag.of(randomText(random));
        Tag<Object> tag = random.nextBoolean() ? plain : plain.at(random.nextBoolean() ? 0 : random.nextLong());

        byte[][] packet = packets.toOne(from, to, tag, VALUE);
        MessagePackets.Header header = packets.readHeader(packet);

        assertThat(header).isEqualTo(new MessagePackets.Header(to.id(), to.context(), from, plain, to.index(), 1));
        assertThat(header.tagOf(packet)).isEqualTo(tag);
        // The equality of addresses leaves these out.
        assertThat(header.source().node()).isEqualTo(from.node());
        assertThat(header.source().id().kind()).isEqualTo(from.id().kind());
        assertThat(header.source().id().name()).isEqualTo(from.id().name());
    }

    @Test
    void aPacketForAllMembersOfANodeCountsThemAndListsNone() {
        byte[][] packet = packets.toAll(source, array, 0, 1, Tag.of("t"), VALUE);
        assertThat(packets.readHeader(packet).indexOrCount()).isEqualTo(3);
        assertThat(MessagePackets.readIndices(packet)).isNull();
    }

    @Test
    void aPacketForASplitListsTheOriginalIndicesOfItsMembersOnThatNode() {
        CollectionRef split = array.split(new int[] {5, 0, 3}, 8);
        byte[][] packet = packets.toAll(source, split, 8, split.rankMap().rankOfNode(1), Tag.of("t"), VALUE);
        assertThat(MessagePackets.readIndices(packet)).containsExactly(5, 3);
        assertThat(packets.readHeader(packet).context()).isEqualTo(8);
    }

    @Test
    void messagesOnOneRouteShareTheirHeaderWhateverTheirKey() {
        Tag<Object> tag = Tag.of("t");
        assertThat(packets.toOne(source, array.at(1), tag.at(1), VALUE)[0])
                .isSameAs(packets.toOne(source, array.at(1), tag.at(2), VALUE)[0]);
    }

    @Test
    void moreRoutesThanTheCachesHoldAreNeverConfused() {
        for (int route = 0; route < 10_000; route++) {
            ChareRef from = new ChareRef(source.id(), 0, 0, route % 2);
            Tag<Object> tag = Tag.of("t" + route / 2 % 700);
            MessagePackets.Header header = packets.readHeader(packets.toOne(from, array.at(route % 6), tag, VALUE));
            assertThat(List.of(header.source().node(), header.tag(), header.indexOrCount()))
                    .containsExactly(route % 2, tag, route % 6);
        }
    }

    private static ChareRef randomAddress(Random random) {
        List<Id.Kind> kinds = List.of(Id.Kind.values());
        Id.Kind kind = kinds.get(random.nextInt(kinds.size()));
        Id id = new Id(JOB, random.nextInt(100), random.nextLong(), kind, randomText(random));
        if (kind == Id.Kind.ELEMENT) {
            return Key.hashed(KeyCodec.encode(randomText(random))).addressIn(id);
        }
        return new ChareRef(id, random.nextInt(1 << 30), random.nextLong(), random.nextInt(100));
    }

    /** It can hold any char, even half a surrogate pair. */
    private static String randomText(Random random) {
        StringBuilder text = new StringBuilder("x");
        random.ints(random.nextInt(200), 0, 1 << Character.SIZE).forEach(code -> text.append((char) code));
        return text.toString();
    }
}
