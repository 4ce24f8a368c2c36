package io.tempo.internal.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.esotericsoftware.kryo.serializers.ClosureSerializer;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StoredNamesTest {
    static final class Before {
        public interface Service {
            int get();
        }

        record Handler(int answer) implements InvocationHandler {
            @Override
            public Object invoke(Object proxy, Method method, Object[] arguments) {
                return answer;
            }
        }

        static final class Hooked implements Serializable {
            int number = 2;

            private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
                in.defaultReadObject();
            }
        }
    }

    static final class AfterTheMove {
        public interface Service {
            int get();
        }

        record Handler(int answer) implements InvocationHandler {
            @Override
            public Object invoke(Object proxy, Method method, Object[] arguments) {
                return -answer;
            }
        }

        static final class Hooked implements Serializable {
            int number;

            private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
                in.defaultReadObject();
                number++;
            }
        }
    }

    private static final StoredNames MOVED = new StoredNames(Stream.of("$Service", "$Handler", "$Hooked")
            .collect(Collectors.toMap(
                    name -> Before.class.getName() + name, name -> AfterTheMove.class.getName() + name)));

    @Test
    void aRowMovesAClassInFieldsArraysSerialFormsProxiesAndSchemas() {
        Object proxy =
                Proxy.newProxyInstance(CopyPath.LOADER, new Class<?>[] {Before.Service.class}, new Before.Handler(1));
        StreamCodec writer = CopyPath.streamCodec(CopyPath.LOADER, StoredNames.RELEASED);
        byte[] bytes = CopyPath.save(
                writer,
                List.of(
                        proxy,
                        new Before.Hooked(),
                        new Before.Handler[][] {{new Before.Handler(4)}},
                        Before.Hooked.class));
        assertThat(writer.schemas())
                .hasSize(2)
                .allMatch(
                        schema -> schema.incompatibility(CopyPath.LOADER, MOVED).isEmpty());
        List<?> read = (List<?>) CopyPath.load(CopyPath.streamCodec(CopyPath.LOADER, MOVED), bytes);
        assertThat(((AfterTheMove.Service) read.get(0)).get()).isEqualTo(-1);
        assertThat(((AfterTheMove.Hooked) read.get(1)).number).isEqualTo(3);
        assertThat(read.get(2)).isEqualTo(new AfterTheMove.Handler[][] {{new AfterTheMove.Handler(4)}});
        assertThat(read.get(3)).isEqualTo(AfterTheMove.Hooked.class);
    }

    @Test
    void aMovedClassIsWrittenUnderItsStoredName() {
        Object proxy = Proxy.newProxyInstance(
                CopyPath.LOADER, new Class<?>[] {AfterTheMove.Service.class}, new AfterTheMove.Handler(1));
        StreamCodec writer = CopyPath.streamCodec(CopyPath.LOADER, MOVED);
        byte[] bytes = CopyPath.save(writer, List.of(proxy, new AfterTheMove.Hooked()));
        assertThat(writer.schemas())
                .hasSize(2)
                .allMatch(schema -> schema.className().contains("Before"));
        assertThat(new String(bytes, ISO_8859_1)).contains("Before$Handle").doesNotContain("AfterTheMove$Handle");
        List<?> read = (List<?>) CopyPath.load(CopyPath.streamCodec(CopyPath.LOADER, MOVED), bytes);
        assertThat(((AfterTheMove.Service) read.get(0)).get()).isEqualTo(-1);
        assertThat(read.get(1)).isInstanceOf(AfterTheMove.Hooked.class);
    }

    @Test
    void aSchemaFindsAClassThatIsGoneOnlyThroughItsRow() {
        ClassSchema schema = new ClassSchema("gone.Handler", List.of("int answer"), List.of("int answer"));
        assertThat(schema.incompatibility(CopyPath.LOADER)).get().asString().contains("gone.Handler", "lacks");
        assertThat(schema.incompatibility(
                        CopyPath.LOADER, new StoredNames(Map.of("gone.Handler", AfterTheMove.Handler.class.getName()))))
                .isEmpty();
    }

    @Test
    void theNumbersOfClassesAreThoseInStoredCheckpoints() {
        GraphCodec.keepKryoSafe();
        ValueKryo kryo = new ValueKryo(CopyPath.LOADER, 1, StoredNames.RELEASED);
        assertThat(IntStream.range(0, 20)
                        .<Class<?>>mapToObj(id -> kryo.getRegistration(id).getType()))
                .containsExactly(
                        int.class,
                        String.class,
                        float.class,
                        boolean.class,
                        byte.class,
                        char.class,
                        short.class,
                        long.class,
                        double.class,
                        double[].class,
                        int[].class,
                        long[].class,
                        byte[].class,
                        float[].class,
                        short[].class,
                        char[].class,
                        boolean[].class,
                        ClosureSerializer.Closure.class,
                        InvocationHandler.class,
                        RandomGenerator.class);
    }
}
