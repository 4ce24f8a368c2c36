package io.tempo.internal.mailbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.ChareProxy;
import io.tempo.Match;
import io.tempo.Tag;
import io.tempo.internal.bulk.ArrayPool;
import io.tempo.internal.bulk.IncomingArray;
import io.tempo.internal.bulk.PostedReceive;
import io.tempo.internal.bulk.Region;
import io.tempo.spi.Strand;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MailboxTest {
    private record Sender(int id) implements ChareProxy {}

    private record Sent(long context, Sender source, Tag<Object> tag, int serial) {}

    /** A match, and the same rule written without Tempo's patterns. */
    private record Query(Match<?> match, Predicate<Sent> accepts) {}

    @Property(tries = 300, seed = "1")
    void aMailboxBehavesLikeAListSearchedFromItsHead(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 12) int variety) {
        Random random = new Random(seed);
        LongAdder unread = new LongAdder();
        Mailbox mailbox = new Mailbox(unread);
        int padsAt = random.nextInt(2000);
        List<Sent> model = new ArrayList<>();
        for (int serial = 0; serial < 1500; serial++) {
            if (serial == padsAt) {
                mailbox.pad();
            }
            long context = random.nextInt(2);
            // The backlog grows and shrinks in waves, so that indexes are built, go stale and are dropped.
            if (random.nextInt(10) < (serial / 250 % 2 == 0 ? 8 : 1)) {
                Sent sent = new Sent(context, new Sender(random.nextInt(variety)), randomTag(random, variety), serial);
                model.add(sent);
                mailbox.deliver(new Envelope(context, sent.source, sent.tag, serial));
                continue;
            }
            Query query = randomQuery(random, variety, 2);
            Optional<Sent> oldest = model.stream()
                    .filter(sent -> sent.context == context)
                    .filter(query.accepts)
                    .findFirst();
            if (random.nextInt(4) == 0) {
                assertThat(mailbox.peek(context, Patterns.of(query.match)) != null)
                        .isEqualTo(oldest.isPresent());
            } else {
                Envelope taken = mailbox.take(context, Patterns.of(query.match));
                assertThat(taken == null ? null : taken.open())
                        .isEqualTo(oldest.map(Sent::serial).orElse(null));
                oldest.ifPresent(model::remove);
            }
        }
        assertThat(mailbox.depth()).isEqualTo(model.size());
        assertThat(mailbox.unreadMessages(Integer.MAX_VALUE))
                .map(Envelope::payload)
                .isEqualTo(model.stream().map(Sent::serial).toList());
        mailbox.close();
        mailbox.discardBacklog(true);
        assertThat(unread.sum()).isZero();
    }

    @Property(tries = 100, seed = "1")
    void lowestKeyBehavesLikeAListSortedByKeyAndThenByAge(@ForAll long seed) {
        Random random = new Random(seed);
        long[] keys = {Long.MIN_VALUE, -1, 0, 1, 2, 3, 1L << 40, Long.MAX_VALUE};
        Comparator<Sent> byKey = Comparator.comparing(
                        (Sent sent) -> sent.tag.key().isEmpty())
                .thenComparingLong(sent -> sent.tag.key().orElse(0))
                .thenComparingInt(Sent::serial);
        Mailbox mailbox = new Mailbox();
        List<Sent> model = new ArrayList<>();
        for (int serial = 0; serial < 1500; serial++) {
            long context = random.nextInt(2);
            Sender source = new Sender(random.nextInt(3));
            Tag<Object> tag = Tag.of("t" + random.nextInt(3));
            if (random.nextInt(10) < (serial / 250 % 2 == 0 ? 8 : 1)) {
                tag = random.nextInt(8) == 0 ? tag : tag.at(keys[random.nextInt(keys.length)]);
                model.add(new Sent(context, source, tag, serial));
                mailbox.deliver(new Envelope(context, source, tag, serial));
                continue;
            }
            // Each of the three names is wanted by its least key, by its age, or not at all.
            List<Integer> wants = List.of(0, random.nextInt(3), random.nextInt(3));
            Match<Object> match = Tag.of("t0").lowestKey();
            for (int name = 1; name < 3; name++) {
                Tag<Object> other = Tag.of("t" + name);
                if (wants.get(name) < 2) {
                    match = Match.anyOf(wants.get(name) == 0 ? other.lowestKey() : other.anyKey(), match);
                }
            }
            boolean isNarrowed = random.nextBoolean();
            IntFunction<Stream<Sent>> wanted = how -> model.stream()
                    .filter(sent -> sent.context == context && (!isNarrowed || sent.source.equals(source)))
                    .filter(sent -> wants.get(sent.tag.name().charAt(1) - '0') == how);
            Optional<Sent> expected = Stream.concat(wanted.apply(0).min(byKey).stream(), wanted.apply(1))
                    .min(Comparator.comparingInt(Sent::serial));
            Envelope taken = mailbox.take(context, Patterns.of(isNarrowed ? match.from(source) : match));
            assertThat(taken == null ? null : taken.open())
                    .isEqualTo(expected.map(Sent::serial).orElse(null));
            expected.ifPresent(model::remove);
        }
    }

    @Test
    void aPriorityQueueOfAnyLengthLooksAtEachMessageAFixedNumberOfTimes() {
        AtomicLong looks = new AtomicLong();
        ChareProxy sender = new ChareProxy() {
            @Override
            public boolean equals(Object other) {
                looks.incrementAndGet();
                return other instanceof ChareProxy;
            }

            @Override
            public int hashCode() {
                looks.incrementAndGet();
                return 0;
            }
        };
        int backlog = 50_000;
        Tag<Object> work = Tag.of("work");
        Patterns<Object> lowest = Patterns.of(work.lowestKey().from(sender));
        Mailbox mailbox = new Mailbox();
        PriorityQueue<Long> model = new PriorityQueue<>();
        Random random = new Random(1);
        for (int serial = 0; serial < 4 * backlog; serial++) {
            long key = random.nextLong();
            model.add(key);
            mailbox.deliver(new Envelope(0, sender, work.at(key), null));
            if (serial >= backlog) {
                assertThat(mailbox.take(0, lowest).tag().key()).hasValue(model.remove());
            }
        }
        assertThat(looks.get()).isLessThan(5L * 4 * backlog);
    }

    @Test
    void takePeekedIsNotMisledByALowerKeyThatHasComeSince() {
        Tag<Object> work = Tag.of("work");
        Patterns<Object> lowest = Patterns.of(work.lowestKey());
        Mailbox mailbox = new Mailbox();
        mailbox.deliver(new Envelope(0, new Sender(0), work.at(5), "five"));
        assertThat(mailbox.peek(0, lowest).payload()).isEqualTo("five");
        mailbox.deliver(new Envelope(0, new Sender(0), work.at(1), "one"));
        mailbox.takePeeked(0, lowest);
        assertThat(mailbox.unreadMessages(2)).map(Envelope::payload).containsExactly("one");
    }

    private static Tag<Object> randomTag(Random random, int variety) {
        Tag<Object> tag = Tag.of("t" + random.nextInt(3));
        return random.nextInt(3) == 0 ? tag : tag.at(random.nextInt(variety));
    }

    private static Query randomQuery(Random random, int variety, int depth) {
        Tag<Object> tag = randomTag(random, variety);
        Query query;
        switch (random.nextInt(depth > 0 ? 5 : 4)) {
            case 0 -> query = new Query(Match.any(), sent -> true);
            case 1 -> query = new Query(tag.anyKey(), sent -> sent.tag.name().equals(tag.name()));
            case 2, 3 ->
                query = new Query(
                        tag,
                        sent -> sent.tag.name().equals(tag.name())
                                && sent.tag.key().equals(tag.key()));
            default -> {
                Query left = randomQuery(random, variety, depth - 1);
                Query right = randomQuery(random, variety, depth - 1);
                return new Query(Match.anyOf(left.match, right.match), left.accepts.or(right.accepts));
            }
        }
        Sender source = new Sender(random.nextInt(variety));
        return random.nextBoolean()
                ? query
                : new Query(query.match.from(source), query.accepts.and(sent -> sent.source.equals(source)));
    }

    @Test
    void takingLastFirstComparesEachMessageAFixedNumberOfTimes() {
        AtomicLong comparisons = new AtomicLong();
        class Counted implements ChareProxy {
            final int id;

            Counted(int id) {
                this.id = id;
            }

            @Override
            public boolean equals(Object other) {
                comparisons.incrementAndGet();
                return other instanceof Counted counted && counted.id == id;
            }

            @Override
            public int hashCode() {
                comparisons.incrementAndGet();
                return id;
            }
        }
        int messages = 20_000;
        Tag<Object> tag = Tag.of("t");
        Mailbox mailbox = new Mailbox();
        for (int id = 0; id < messages; id++) {
            mailbox.deliver(new Envelope(0, new Counted(id), tag, id));
        }
        for (int id = messages - 1; id >= 0; id--) {
            assertThat(mailbox.take(0, Patterns.of(tag.from(new Counted(id)))).open())
                    .isEqualTo(id);
        }
        assertThat(comparisons.get()).isLessThan(20L * messages);
    }

    /** Returns a mailbox whose owner has just found it empty. If it is padded, its slot is open. */
    private static Mailbox emptyMailbox(boolean isPadded) {
        Mailbox mailbox = new Mailbox();
        if (isPadded) {
            mailbox.pad();
        }
        assertThat(mailbox.take(0, Patterns.any())).isNull();
        return mailbox;
    }

    @Test
    void aShortMessageComesOutOfThePaddedInboxAsItWentIn() {
        Mailbox mailbox = emptyMailbox(true);
        List<Object> values = List.of(
                -0.0,
                Long.MIN_VALUE,
                -7,
                1.5f,
                new double[0],
                new double[] {Math.PI},
                new long[] {1, -2},
                new int[] {-1, 2, -3},
                new double[] {1, 2, 3, 4});
        for (int serial = 0; serial < values.size(); serial++) {
            Tag<Object> tag = Tag.of("t").at(serial);
            mailbox.deliver(new Envelope(serial, new Sender(serial), tag, values.get(serial)).markRecyclable());
            assertThat(mailbox.hasArrivals()).isTrue();
            assertThat(mailbox.unreadMessages(9)).map(Envelope::tag).containsExactly(tag);
            Envelope taken = mailbox.take(serial, Patterns.of(tag.from(new Sender(serial))));
            assertThat(taken.open()).isEqualTo(values.get(serial));
            assertThat(mailbox.hasArrivals()).isFalse();
            assertThat(mailbox.take(serial, Patterns.any())).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aShortMessageCountsAsUnreadUntilItIsTaken(boolean isPadded) {
        Mailbox mailbox = emptyMailbox(isPadded);
        Envelope sent = new Envelope(0, new Sender(0), Tag.of("t"), new long[2], 2 * Long.BYTES);
        mailbox.deliver(sent.markRecyclable());
        assertThat(mailbox.unreadBytes()).isEqualTo(sent.bytes());
        assertThat(mailbox.peek(0, Patterns.any())).isNotNull();
        assertThat(mailbox.unreadBytes()).isEqualTo(sent.bytes());
        assertThat(mailbox.take(0, Patterns.any())).isNotNull();
        assertThat(mailbox.unreadBytes()).isZero();
    }

    @Test
    void aTransferredArrayComesOutOfThePaddedInboxAsTheSameObject() {
        Mailbox mailbox = emptyMailbox(true);
        double[] transferred = {1};
        mailbox.deliver(new Envelope(0, new Sender(0), Tag.of("t"), transferred));
        assertThat(mailbox.take(0, Patterns.any()).open()).isSameAs(transferred);
    }

    @Test
    void aLongArrayCannotOvertakeAShortMessageInTheSlot() {
        Mailbox mailbox = emptyMailbox(true);
        Region into = Region.ofArray(new double[1024]);
        mailbox.post(0, Patterns.any(), new PostedReceive(into, null));
        mailbox.deliver(new Envelope(0, new Sender(0), Tag.of("t"), 1));
        Envelope later = new Envelope(0, new Sender(0), Tag.of("t"), null);
        assertThat(mailbox.offer(later, new IncomingArray(into.shape(), new ArrayPool())))
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theOwnerIsWokenOnlyForAMessageThatItWants(boolean isPadded) {
        Tag<Object> wanted = Tag.of("wanted");
        Mailbox mailbox = emptyMailbox(isPadded);
        AtomicInteger wakes = new AtomicInteger();
        Strand owner = (Strand) java.lang.reflect.Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Strand.class},
                (proxy, method, arguments) -> wakes.incrementAndGet());
        mailbox.expect(0, Patterns.of(wanted), owner);
        mailbox.deliver(new Envelope(0, new Sender(0), wanted.at(1), null));
        mailbox.deliver(new Envelope(1, new Sender(0), wanted, null));
        assertThat(wakes).hasValue(0);
        assertThat(mailbox.take(0, Patterns.of(wanted))).isNull();
        mailbox.deliver(new Envelope(0, new Sender(0), wanted, 1));
        assertThat(wakes).hasValue(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aClosedMailboxRefusesMessages(boolean isPadded) {
        Mailbox mailbox = emptyMailbox(isPadded);
        mailbox.close();
        assertThat(mailbox.deliver(new Envelope(0, new Sender(0), Tag.of("t"), 1)))
                .isFalse();
        assertThat(mailbox.take(0, Patterns.any())).isNull();
    }
}
