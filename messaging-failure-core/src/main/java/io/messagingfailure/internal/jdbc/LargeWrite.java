package io.messagingfailure.internal.jdbc;

import java.sql.Connection;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A network timeout covers only reading. Once the socket's buffer is full, sending hangs until the connection is broken off. */
final class LargeWrite implements AutoCloseable {

    /** What any socket's buffer takes. */
    private static final long SMALL = 16 << 10;

    /** A driver may take a round trip for each row of a batch. */
    private static final long MILLIS_PER_ROW = 10;

    private final CompletableFuture<Boolean> sent = new CompletableFuture<>();
    private final Connection connection;

    @SuppressWarnings("FutureReturnValueIgnored")
    private LargeWrite(Connection connection, long millis) {
        this.connection = connection;
        sent.completeOnTimeout(false, millis, TimeUnit.MILLISECONDS).thenAccept(inTime -> {
            if (!inTime) {
                Connections.inBackground(() -> Connections.abort(connection));
            }
        });
    }

    /** Times a statement with these arguments, unless they are small or there is no limit. */
    static @Nullable LargeWrite watch(Connection physical, Duration limit, @Nullable Object[] arguments) {
        if (size(arguments) <= SMALL || limit.isZero()) {
            return null;
        }
        int rows = arguments instanceof Object[][] ? arguments.length : 1;
        return new LargeWrite(physical, limit.toMillis() + rows * MILLIS_PER_ROW);
    }

    private static long size(@Nullable Object argument) {
        if (argument instanceof Object[] values) {
            long size = 0;
            for (Object value : values) {
                size += size(value);
            }
            return size;
        }
        if (argument instanceof byte[] bytes) {
            return bytes.length;
        }
        return argument instanceof String text ? text.length() : Long.BYTES;
    }

    /** A connection that is about to be broken off must not be lent to somebody else first. */
    @Override
    public void close() {
        if (!sent.complete(true)) {
            Connections.abort(connection);
        }
    }
}
