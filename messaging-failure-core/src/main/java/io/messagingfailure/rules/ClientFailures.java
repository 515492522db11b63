package io.messagingfailure.rules;

import static java.util.Map.entry;

import io.messagingfailure.internal.clients.ClientProperty;
import io.messagingfailure.internal.clients.HttpStatuses;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Recognizes the outages of clients that the application may not have, so it knows their classes only by name. */
final class ClientFailures {

    private static final Set<String> TYPES = Set.of(
            "com.mongodb.MongoConnectionPoolClearedException",
            "com.mongodb.MongoExecutionTimeoutException",
            "com.mongodb.MongoNodeIsRecoveringException",
            "com.mongodb.MongoNotPrimaryException",
            "com.mongodb.MongoServerUnavailableException",
            "com.mongodb.MongoSocketException",
            "com.mongodb.MongoTimeoutException",
            "com.mongodb.MongoWriteConcernException",
            "feign.RetryableException",
            "io.apicurio.registry.rest.client.exception.RateLimitedClientException",
            "io.github.resilience4j.bulkhead.BulkheadFullException",
            "io.github.resilience4j.circuitbreaker.CallNotPermittedException",
            "io.github.resilience4j.ratelimiter.RequestNotPermitted",
            "io.lettuce.core.RedisBusyException",
            "io.lettuce.core.RedisCommandTimeoutException",
            "io.lettuce.core.RedisConnectionException",
            "io.lettuce.core.RedisLoadingException",
            "io.lettuce.core.RedisReadOnlyException",
            "io.netty.channel.StacklessClosedChannelException",
            "io.netty.channel.unix.Errors$NativeIoException",
            "io.netty.handler.codec.PrematureChannelClosureException",
            "io.netty.handler.ssl.SslHandshakeTimeoutException",
            "io.netty.handler.timeout.TimeoutException",
            "org.apache.hc.core5.http.ConnectionClosedException",
            "org.apache.hc.core5.http.ConnectionRequestTimeoutException",
            "org.apache.hc.core5.http.HttpStreamResetException",
            "org.apache.hc.core5.http.NoHttpResponseException",
            "org.apache.hc.core5.http.TruncatedChunkException",
            "org.apache.http.ConnectionClosedException",
            "org.apache.http.NoHttpResponseException",
            "org.apache.http.TruncatedChunkException",
            "org.apache.http.conn.ConnectTimeoutException",
            "org.springframework.web.client.ResourceAccessException",
            "org.springframework.web.reactive.function.client.WebClientRequestException",
            "reactor.netty.channel.AbortedException",
            "reactor.netty.http.client.PrematureCloseException",
            "reactor.netty.internal.shaded.reactor.pool.PoolAcquirePendingLimitException",
            "redis.clients.jedis.exceptions.JedisConnectionException",
            "software.amazon.awssdk.core.exception.ApiCallAttemptTimeoutException",
            "software.amazon.awssdk.core.exception.ApiCallTimeoutException",
            "software.amazon.awssdk.core.exception.RetryableException");

    private static final String AWS = "software.amazon.awssdk.core.exception.SdkServiceException";
    private static final String APICURIO = "io.apicurio.registry.rest.client.exception.RestClientException";

    private static final Set<Integer> OUTAGE_STATUSES = Set.of(408, 429, 502, 503, 504);

    /** RESOURCE_EXHAUSTED is gRPC's 429, but also a message that is too large. Waiting is the safer mistake. */
    private static final String GRPC_OUTAGE =
            "{'UNAVAILABLE', 'DEADLINE_EXCEEDED', 'RESOURCE_EXHAUSTED'}.contains(status.code.name())";

    private static final ClientProperty REPORTS_OUTAGE = new ClientProperty(Map.ofEntries(
            entry(
                    "com.mongodb.MongoException",
                    "hasErrorLabel('TransientTransactionError') or hasErrorLabel('RetryableWriteError')"),
            entry("com.mongodb.MongoBulkWriteException", "writeConcernError != null and writeErrors.isEmpty()"),
            entry("io.grpc.StatusException", GRPC_OUTAGE),
            entry("io.grpc.StatusRuntimeException", GRPC_OUTAGE),
            // Apicurio drops the cause of a failed connection. Every answer of the registry itself has a code.
            entry(APICURIO, "error.errorCode == null"),
            // AWS throttles with status 400 too.
            entry(AWS, "isThrottlingException()")));

    /**
     * Code that reads or writes a connection, and has no type of its own for one that closed or timed out. A payload
     * that ends early is an {@code EOFException} too, so only the class that threw tells the two apart.
     */
    private static final List<String> CONNECTION_CODE = List.of(
            "io.lettuce.core.protocol.DefaultEndpoint",
            "jdk.internal.net.http.Http1AsyncReceiver",
            "jdk.internal.net.http.Http2Connection",
            "jdk.internal.net.http.SocketTube",
            "jdk.internal.net.http.Stream",
            "jdk.internal.net.http.common.SSLTube",
            "okhttp3.internal.connection.RealCall",
            "okhttp3.internal.http1.",
            "okhttp3.internal.http2.",
            "software.amazon.awssdk.http.nio.netty.internal.",
            "sun.net.www.http.",
            "sun.nio.ch.SocketDispatcher",
            "sun.security.ssl.SSLSocketInputRecord");

    /** The first frame may be a helper's, such as the native method that finds a broken pipe. */
    private static final int THROWING_FRAMES = 2;

    private ClientFailures() {}

    static boolean isOutage(Throwable link) {
        for (Class<?> type = link.getClass(); type != null; type = type.getSuperclass()) {
            if (TYPES.contains(type.getName())) {
                return true;
            }
        }
        Integer status = HttpStatuses.of(link);
        return (status != null && OUTAGE_STATUSES.contains(status))
                || Boolean.TRUE.equals(REPORTS_OUTAGE.of(link))
                || isBrokenConnection(link);
    }

    private static boolean isBrokenConnection(Throwable link) {
        return (link instanceof IOException || link.getClass().getName().equals("io.lettuce.core.RedisException"))
                && Arrays.stream(link.getStackTrace())
                        .limit(THROWING_FRAMES)
                        .anyMatch(frame -> CONNECTION_CODE.stream().anyMatch(frame.getClassName()::startsWith));
    }
}
