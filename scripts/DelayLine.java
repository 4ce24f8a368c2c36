import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * Cables that delay each Ethernet frame, for kernels without netem. It takes the delay in microseconds and then the
 * names of TAP devices to make, in pairs. It needs Linux and JDK 22.
 */
public class DelayLine {
    static final long TUNSETIFF = 0x400454caL;
    static final short IFF_TAP_NO_PI = 0x1002;
    static final int O_RDWR = 2;
    static final int MOST_FRAME_BYTES = 10_000;

    static final MethodHandle OPEN = libc("open", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT));
    static final MethodHandle IOCTL = libc("ioctl", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, ADDRESS));
    static final MethodHandle READ = libc("read", FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG));
    static final MethodHandle WRITE = libc("write", FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG));

    record Frame(long dueNanos, int device, MemorySegment bytes) {}

    public static void main(String[] args) throws Throwable {
        long delayNanos = 1000 * Long.parseLong(args[0]);
        BlockingQueue<Frame> inFlight = new LinkedBlockingQueue<>();
        for (int at = 1; at < args.length; at += 2) {
            int one = tap(args[at]);
            int other = tap(args[at + 1]);
            Thread.ofPlatform().start(() -> carry(one, other, delayNanos, inFlight));
            Thread.ofPlatform().start(() -> carry(other, one, delayNanos, inFlight));
        }
        System.out.println("ready");
        MemorySegment buffer = Arena.global().allocate(MOST_FRAME_BYTES);
        while (true) {
            Frame frame = inFlight.take();
            while (frame.dueNanos - System.nanoTime() > 0) {
                LockSupport.parkNanos(frame.dueNanos - System.nanoTime());
            }
            // A device that is still down refuses the frame, as an unplugged cable would.
            long unused = (long) WRITE.invokeExact(frame.device, buffer.copyFrom(frame.bytes), frame.bytes.byteSize());
        }
    }

    static void carry(int from, int to, long delayNanos, BlockingQueue<Frame> inFlight) {
        MemorySegment buffer = Arena.global().allocate(MOST_FRAME_BYTES);
        try {
            for (long count; (count = (long) READ.invokeExact(from, buffer, buffer.byteSize())) > 0; ) {
                MemorySegment copy = MemorySegment.ofArray(new byte[(int) count]).copyFrom(buffer.asSlice(0, count));
                inFlight.add(new Frame(System.nanoTime() + delayNanos, to, copy));
            }
        } catch (Throwable thrown) {
            throw new IllegalStateException(thrown);
        }
    }

    static int tap(String name) throws Throwable {
        int device = (int) OPEN.invokeExact(Arena.global().allocateFrom("/dev/net/tun"), O_RDWR);
        MemorySegment request = Arena.global().allocate(40, 8);
        request.setString(0, name);
        request.set(JAVA_SHORT, 16, IFF_TAP_NO_PI);
        if (device < 0 || (int) IOCTL.invokeExact(device, TUNSETIFF, request) < 0) {
            throw new IllegalStateException("The TAP device " + name + " cannot be made.");
        }
        return device;
    }

    static MethodHandle libc(String name, FunctionDescriptor signature) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().find(name).orElseThrow(), signature);
    }
}
