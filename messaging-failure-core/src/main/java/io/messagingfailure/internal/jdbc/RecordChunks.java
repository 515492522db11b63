package io.messagingfailure.internal.jdbc;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.internal.port.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes records in chunks of bounded size, and names a record that is too large for the database. */
final class RecordChunks {

    private static final long CHUNK_BYTES = 2 << 20;
    private static final int ROW_OVERHEAD = 512;

    /** Up to this size a row is not worth asking the server for its limit. */
    private static final long SMALL_ROW = 256 << 10;

    private RecordChunks() {}

    static <T> void write(
            Dialect dialect,
            List<T> rows,
            Function<T, Envelope> envelope,
            Function<T, @Nullable Failure> failure,
            Consumer<List<T>> writer) {
        List<T> chunk = new ArrayList<>();
        long bytes = 0;
        for (T row : rows) {
            long size = size(envelope.apply(row), failure.apply(row));
            if (!chunk.isEmpty() && (size > SMALL_ROW || bytes + size > CHUNK_BYTES)) {
                writer.accept(chunk);
                chunk = new ArrayList<>();
                bytes = 0;
            }
            if (size > SMALL_ROW) {
                writeLarge(dialect, envelope.apply(row), size, () -> writer.accept(List.of(row)));
            } else {
                chunk.add(row);
                bytes += size;
            }
        }
        if (!chunk.isEmpty()) {
            writer.accept(chunk);
        }
    }

    /** Whether {@link #write} would pass the rows on as they are, and has nothing to say if that fails. */
    static <T> boolean fitOneChunk(
            List<T> rows, Function<T, Envelope> envelope, Function<T, @Nullable Failure> failure) {
        LongSummaryStatistics sizes = new LongSummaryStatistics();
        rows.forEach(row -> sizes.accept(size(envelope.apply(row), failure.apply(row))));
        return sizes.getMax() <= SMALL_ROW && sizes.getSum() <= CHUNK_BYTES;
    }

    /** Escaping can double a record, and a server may answer a packet that is too large by hanging up. */
    private static void writeLarge(Dialect dialect, Envelope envelope, long size, Runnable write) {
        long limit = dialect.maxAllowedPacket();
        if (size > limit) {
            throw overPacketLimit(envelope, size, limit, null);
        }
        try {
            write.run();
        } catch (RuntimeException e) {
            if (2 * size > limit && !SqlErrors.isMissingTable(e)) {
                throw overPacketLimit(envelope, size, limit, e);
            }
            if (SqlErrors.isTooLarge(e)) {
                throw new StoreException(
                        "The record " + envelope + " of " + storedBytes(envelope)
                                + " bytes is more than the table can hold (" + SqlErrors.summary(e)
                                + "). Widen its columns record_key, record_value and headers.",
                        e);
            }
            throw e;
        }
    }

    private static StoreException overPacketLimit(Envelope envelope, long size, long limit, @Nullable Throwable cause) {
        return new StoreException(
                "Could not store the record " + envelope + " of " + storedBytes(envelope)
                        + " bytes: max_allowed_packet is " + limit + ". Raise it on the server to at least " + 2 * size
                        + ".",
                cause);
    }

    private static long size(Envelope envelope, @Nullable Failure failure) {
        long texts = failure == null ? 0 : failure.stackTrace().length() + (long) Failure.MAX_MESSAGE_LENGTH;
        return storedBytes(envelope) + texts + ROW_OVERHEAD;
    }

    /** Many small headers take far less here than {@link Envelope#size()} says they do in memory. */
    private static long storedBytes(Envelope envelope) {
        long bytes = (long) length(envelope.key()) + length(envelope.value());
        for (Header header : envelope.headers()) {
            bytes += 2L * Integer.BYTES + header.name().length() + length(header.value());
        }
        return bytes;
    }

    private static int length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
