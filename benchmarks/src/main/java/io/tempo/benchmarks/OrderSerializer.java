package io.tempo.benchmarks;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.util.ArrayList;
import org.apache.pekko.serialization.JSerializer;
import org.jspecify.annotations.Nullable;

/** Lets Pekko send an {@link Order} through Kryo, with its classes registered, as a tuned application would. */
public final class OrderSerializer extends JSerializer {
    private static final int IDENTIFIER = 7355;
    private static final int BUFFER_BYTES = 512;

    private static final ThreadLocal<Kryo> KRYO = ThreadLocal.withInitial(() -> {
        Kryo kryo = new Kryo();
        kryo.register(Order.class);
        kryo.register(Order.Line.class);
        kryo.register(ArrayList.class);
        kryo.getRegistration(Order.class).setInstantiator(Order::new);
        kryo.getRegistration(Order.Line.class).setInstantiator(Order.Line::new);
        return kryo;
    });

    @Override
    public int identifier() {
        return IDENTIFIER;
    }

    @Override
    public boolean includeManifest() {
        return false;
    }

    @Override
    public byte[] toBinary(Object order) {
        Output output = new Output(BUFFER_BYTES, -1);
        KRYO.get().writeObject(output, order);
        return output.toBytes();
    }

    @Override
    public Object fromBinaryJava(byte[] bytes, @Nullable Class<?> manifest) {
        return KRYO.get().readObject(new Input(bytes), Order.class);
    }
}
