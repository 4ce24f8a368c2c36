package io.tempo.internal.codec.serializer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Functions;
import com.google.common.base.Predicates;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ArrayTable;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.ContiguousSet;
import com.google.common.collect.EnumHashBiMap;
import com.google.common.collect.EvictingQueue;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ImmutableRangeMap;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedMultiset;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.ImmutableTable;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.MinMaxPriorityQueue;
import com.google.common.collect.Multimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Range;
import com.google.common.collect.Sets;
import com.google.common.collect.Table;
import com.google.common.collect.Tables;
import com.google.common.collect.TreeBasedTable;
import com.google.common.collect.TreeMultimap;
import com.google.common.collect.TreeMultiset;
import com.google.common.collect.TreeRangeSet;
import io.tempo.TempoException;
import io.tempo.internal.codec.CopyPath;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.DayOfWeek;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Queue;
import java.util.SequencedCollection;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.WeakHashMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Takes collections, their views, and the views of those. Each is refused by the writer, or arrives as it was. */
@SuppressWarnings({"JdkObsolete", "IdentityHashMapUsage"}) // Users hold all of them.
class CollectionsTest {
    private static final List<String> WORDS = List.of("b", "a", "d", "c");
    private static final Map<String, String> PAIRS = new TreeMap<>(Map.of("a", "w", "b", "x", "c", "y", "d", "z"));

    /** The methods that give a view, with their arguments. */
    private static final Map<String, List<Object>> VIEWS = new TreeMap<>();

    static {
        Stream.of(("reversed keySet values entrySet descendingSet descendingMap descendingKeySet navigableKeySet"
                                + " sequencedKeySet sequencedValues sequencedEntrySet asList inverse asMap entries keys"
                                + " elementSet descendingMultiset rowMap columnMap cellSet rowKeySet columnKeySet"
                                + " asRanges complement asMapOfRanges")
                        .split(" ", -1))
                .forEach(name -> VIEWS.put(name, List.of()));
        Stream.of("headSet", "tailSet", "headMap", "tailMap", "row", "get")
                .forEach(name -> VIEWS.put(name, List.of("b")));
        VIEWS.put("subList", List.of(1, 3));
        VIEWS.put("column", List.of("x"));
    }

    private record Due(int order) implements Delayed {
        @Override
        public long getDelay(TimeUnit unit) {
            return 0;
        }

        @Override
        public int compareTo(Delayed other) {
            return Integer.compare(order, ((Due) other).order);
        }
    }

    private static List<Object> ofTheJdk() {
        Set<String> sequenced = Collections.newSequencedSetFromMap(new LinkedHashMap<>());
        sequenced.addAll(WORDS);
        Set<String> weak = Collections.newSetFromMap(new WeakHashMap<>());
        weak.addAll(WORDS);
        Properties properties = new Properties();
        properties.putAll(PAIRS);
        TreeMap<String, String> backwards = new TreeMap<>(Comparator.reverseOrder());
        backwards.putAll(PAIRS);
        return List.of(
                WORDS,
                List.of("a"),
                Set.copyOf(WORDS),
                Map.copyOf(PAIRS),
                Arrays.asList("b", null, "c"),
                new ArrayList<>(WORDS),
                new LinkedList<>(WORDS),
                new Vector<>(WORDS),
                new ArrayDeque<>(WORDS),
                new PriorityQueue<>(WORDS),
                new HashSet<>(WORDS),
                new LinkedHashSet<>(WORDS),
                new TreeSet<>(WORDS),
                EnumSet.of(DayOfWeek.MONDAY, DayOfWeek.FRIDAY),
                new CopyOnWriteArrayList<>(WORDS),
                new CopyOnWriteArraySet<>(WORDS),
                new ConcurrentSkipListSet<>(WORDS),
                new ConcurrentLinkedQueue<>(WORDS),
                new ConcurrentLinkedDeque<>(WORDS),
                new ArrayBlockingQueue<>(9, true, WORDS),
                new LinkedBlockingQueue<>(WORDS),
                new LinkedBlockingDeque<>(WORDS),
                new LinkedTransferQueue<>(WORDS),
                new PriorityBlockingQueue<>(WORDS),
                new SynchronousQueue<>(),
                new DelayQueue<>(List.of(new Due(2), new Due(1), new Due(3))),
                new HashMap<>(PAIRS),
                new LinkedHashMap<>(PAIRS),
                backwards,
                new Hashtable<>(PAIRS),
                new WeakHashMap<>(PAIRS),
                new IdentityHashMap<>(PAIRS),
                new ConcurrentHashMap<>(PAIRS),
                new ConcurrentSkipListMap<>(PAIRS),
                new EnumMap<>(Map.of(DayOfWeek.MONDAY, "a", DayOfWeek.FRIDAY, "b")),
                properties,
                sequenced,
                weak,
                Collections.emptyList(),
                Collections.emptyNavigableMap(),
                Collections.emptyNavigableSet(),
                Collections.singleton("a"),
                Collections.singletonMap("a", "b"),
                Collections.nCopies(4, "a"),
                Collections.asLifoQueue(new ArrayDeque<>(WORDS).reversed()),
                Collections.unmodifiableCollection(PAIRS.values()),
                Collections.unmodifiableList(new LinkedList<>(WORDS)),
                Collections.unmodifiableSequencedSet(new LinkedHashSet<>(WORDS)),
                Collections.unmodifiableSequencedMap(new LinkedHashMap<>(PAIRS)),
                Collections.unmodifiableSortedMap(backwards),
                Collections.unmodifiableNavigableMap(backwards),
                Collections.synchronizedList(new ArrayList<>(WORDS)),
                Collections.synchronizedMap(new WeakHashMap<>(PAIRS)),
                Collections.synchronizedSortedSet(new TreeSet<>(WORDS)),
                Collections.synchronizedNavigableMap(backwards),
                Collections.checkedList(new ArrayList<>(WORDS), String.class),
                Collections.checkedQueue(new ArrayDeque<>(WORDS).reversed(), String.class),
                Collections.checkedNavigableMap(backwards, String.class, String.class));
    }

    private static List<Object> ofGuava() {
        ImmutableListMultimap<String, String> many = ImmutableListMultimap.of("b", "x", "a", "y", "b", "z", "c", "w");
        ImmutableTable<String, String, String> table = ImmutableTable.<String, String, String>builder()
                .put("b", "x", "1")
                .put("a", "y", "2")
                .put("b", "y", "3")
                .build();
        TreeBasedTable<String, String, String> sortedTable = TreeBasedTable.create();
        sortedTable.putAll(table);
        EvictingQueue<String> evicting = EvictingQueue.create(3);
        evicting.addAll(WORDS);
        Set<String> words = new LinkedHashSet<>(WORDS);
        return List.of(
                ImmutableList.copyOf(WORDS),
                ImmutableSet.copyOf(WORDS),
                ImmutableSortedSet.copyOf(WORDS),
                ImmutableMultiset.copyOf(WORDS),
                ImmutableSortedMultiset.copyOf(WORDS),
                ImmutableMap.copyOf(PAIRS),
                ImmutableSortedMap.copyOf(PAIRS),
                ImmutableBiMap.copyOf(PAIRS),
                ImmutableSetMultimap.copyOf(many),
                ImmutableRangeSet.of(Range.closed(1, 3)),
                ImmutableRangeMap.of(Range.closed(1, 3), "a"),
                Sets.immutableEnumSet(DayOfWeek.MONDAY, DayOfWeek.FRIDAY),
                ContiguousSet.closed(1, 4),
                many,
                table,
                sortedTable,
                evicting,
                HashBasedTable.create(table),
                ArrayTable.create(table),
                Tables.transpose(HashBasedTable.create(table)),
                HashBiMap.create(PAIRS),
                EnumHashBiMap.create(Map.of(DayOfWeek.MONDAY, "a")),
                HashMultiset.create(WORDS),
                LinkedHashMultiset.create(WORDS),
                TreeMultiset.create(WORDS),
                ConcurrentHashMultiset.create(WORDS),
                ArrayListMultimap.create(many),
                HashMultimap.create(many),
                LinkedHashMultimap.create(many),
                LinkedListMultimap.create(many),
                TreeMultimap.create(many),
                MultimapBuilder.treeKeys().arrayListValues().build(many),
                Multimaps.synchronizedListMultimap(ArrayListMultimap.create(many)),
                Multimaps.unmodifiableSetMultimap(HashMultimap.create(many)),
                Multimaps.filterKeys(many, Predicates.equalTo("b")),
                Multimaps.forMap(PAIRS),
                MinMaxPriorityQueue.create(WORDS),
                TreeRangeSet.create(List.of(Range.closed(1, 3), Range.open(5, 9))),
                Lists.reverse(new ArrayList<>(WORDS)),
                Lists.partition(WORDS, 1),
                Lists.transform(WORDS, Functions.toStringFunction()),
                Lists.transform(WORDS, word -> word + word),
                Lists.cartesianProduct(WORDS, WORDS),
                Lists.charactersOf("word"),
                Sets.union(words, Set.of("e")),
                Sets.difference(words, Set.of("a")),
                Sets.filter(words, Predicates.equalTo("a")),
                Sets.powerSet(words),
                Maps.filterKeys(PAIRS, Predicates.equalTo("a")),
                Maps.transformValues(PAIRS, Functions.toStringFunction()),
                Maps.asMap(words, Functions.identity()),
                Maps.unmodifiableBiMap(HashBiMap.create(PAIRS)),
                Maps.synchronizedBiMap(HashBiMap.create(PAIRS)),
                com.google.common.primitives.Ints.asList(1, 2, 3, 4));
    }

    @ParameterizedTest
    @EnumSource
    void everyCollectionOfTheJdkAndEveryViewArrives(CopyPath path) {
        SoftAssertions.assertSoftly(softly -> withViews(ofTheJdk())
                .forEach((name, value) -> softly.assertThatCode(() -> assertAlike(path.copy(value), value, true))
                        .as(name)
                        .doesNotThrowAnyException()));
    }

    @ParameterizedTest
    @EnumSource
    void guavasCollectionsArriveIfJavaCopiesThemAndElseArriveOrAreRefused(CopyPath path) {
        SoftAssertions.assertSoftly(softly -> withViews(ofGuava())
                .forEach((name, value) -> softly.assertThatCode(() -> checkAgainstJava(path, value))
                        .as(name)
                        .doesNotThrowAnyException()));
    }

    private static void checkAgainstJava(CopyPath path, Object value) {
        Object byJava;
        try {
            byJava = CopyPath.copyByJava(value);
        } catch (IOException | ClassNotFoundException | RuntimeException e) {
            byJava = null;
        }
        byte[] bytes;
        try {
            bytes = path.write(value);
        } catch (TempoException refused) {
            assertThat(byJava).as(refused.getMessage()).isNull();
            return;
        }
        Object copy = path.read(bytes);
        assertAlike(copy, value, byJava == null || byJava.getClass() != copy.getClass());
    }

    private static void assertAlike(Object copy, Object value, boolean keepsPublicTypes) {
        if (keepsPublicTypes) {
            assertThat(typesOf(value.getClass()).filter(CollectionsTest::isPublic))
                    .allMatch(type -> type.isInstance(copy) || type == java.io.Externalizable.class);
        }
        assertThat(contentsOf(copy)).containsExactlyInAnyOrderElementsOf(contentsOf(value));
        if (value instanceof SequencedCollection || value instanceof SequencedMap || value instanceof Queue) {
            assertThat(contentsOf(copy)).isEqualTo(contentsOf(value));
        }
        if ((value instanceof Set || value instanceof Map || value instanceof List || value instanceof Multimap)
                && !value.getClass().getName().contains("Identity")) {
            assertThat(copy.equals(value) && value.equals(copy)).as("equal").isTrue();
        }
    }

    private static List<String> contentsOf(Object value) {
        Collection<?> elements = switch (value) {
            case Collection<?> collection -> collection;
            case Map<?, ?> map -> map.entrySet();
            case Multimap<?, ?> multimap -> multimap.entries();
            case Table<?, ?, ?> table -> table.cellSet();
            default -> List.of(value);
        };
        List<String> contents = new ArrayList<>();
        for (Object element : elements) {
            contents.add(String.valueOf(element));
        }
        assertThat(contents).hasSize(elements.size());
        return contents;
    }

    /** Returns one value of each class that is up to two views away from each root. */
    private static Map<String, Object> withViews(List<Object> roots) {
        Map<String, Object> found = new LinkedHashMap<>();
        for (Object root : roots) {
            addViews(found.size() + " " + root.getClass().getSimpleName(), root, 2, new HashSet<>(), found);
        }
        assertThat(found.size()).isGreaterThan(3 * roots.size());
        return found;
    }

    private static void addViews(String name, Object value, int depth, Set<Class<?>> seen, Map<String, Object> found) {
        if (value == null || value instanceof String || value instanceof Enumeration || !seen.add(value.getClass())) {
            return;
        }
        found.put(name, value);
        if (depth > 0) {
            VIEWS.forEach((view, arguments) ->
                    addViews(name + "." + view, call(value, view, arguments), depth - 1, seen, found));
        }
    }

    private static Object call(Object value, String name, List<Object> arguments) {
        for (Class<?> type :
                typesOf(value.getClass()).filter(CollectionsTest::isPublic).toList()) {
            for (Method method : type.getDeclaredMethods()) {
                if (method.getName().equals(name) && method.getParameterCount() == arguments.size()) {
                    try {
                        return method.invoke(value, arguments.toArray());
                    } catch (ReflectiveOperationException | IllegalArgumentException hasNoSuchView) {
                        break;
                    }
                }
            }
        }
        return null;
    }

    private static Stream<Class<?>> typesOf(Class<?> type) {
        return type == null
                ? Stream.of()
                : Stream.concat(
                        Stream.of(type),
                        Stream.concat(Stream.of(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                                .flatMap(CollectionsTest::typesOf));
    }

    private static boolean isPublic(Class<?> type) {
        return Modifier.isPublic(type.getModifiers()) && type.getModule().isExported(type.getPackageName());
    }

    @ParameterizedTest
    @EnumSource
    void aWeakMapKeepsTheKeysThatItCameWithAndCanBeSentOn(CopyPath path) {
        WeakHashMap<String, String> copy = path.copy(path.copy(new WeakHashMap<>(PAIRS)));
        System.gc();
        assertThat(copy).isEqualTo(PAIRS);
    }

    @ParameterizedTest
    @EnumSource
    void theKeysOfAnIdentityMapStayApartThoughTheyAreEqual(CopyPath path) {
        IdentityHashMap<Object, String> map = new IdentityHashMap<>();
        map.put(new ArrayList<>(), "a");
        map.put(new ArrayList<>(), "b");
        assertThat(path.copy(map.keySet())).hasSize(2);
    }

    @ParameterizedTest
    @EnumSource
    void aClosedClassThatNoPlainCollectionCanStandForIsRefused(CopyPath path) {
        assertThatThrownBy(() -> path.write(List.of(new java.util.jar.Attributes())))
                .isInstanceOf(TempoException.class)
                .hasMessageContaining("Attributes");
    }
}
