package io.messagingfailure.faults.app;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A number that two processes share through a mapped file, so it can be read while its writer is frozen or dead. */
public final class Gauge {

    /**
     * The gauges of one application, which are files in its directory.
     *
     * @param inTransaction how many calls have begun whose transaction has not ended
     */
    public record All(Gauge started, Gauge inTransaction, Gauge lastCallAt, Gauge peakHeap) {

        public static All in(Path directory) {
            return new All(
                    new Gauge(directory.resolve("started")),
                    new Gauge(directory.resolve("in-transaction")),
                    new Gauge(directory.resolve("last-call-at")),
                    new Gauge(directory.resolve("peak-heap")));
        }
    }

    private static final VarHandle LONG = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private final ByteBuffer memory;

    private Gauge(Path file) {
        try (FileChannel channel =
                FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            memory = channel.map(FileChannel.MapMode.READ_WRITE, 0, Long.BYTES);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public long get() {
        return (long) LONG.getVolatile(memory, 0);
    }

    public void add(long amount) {
        long unused = (long) LONG.getAndAdd(memory, 0, amount);
    }

    public void set(long value) {
        LONG.setVolatile(memory, 0, value);
    }
}
