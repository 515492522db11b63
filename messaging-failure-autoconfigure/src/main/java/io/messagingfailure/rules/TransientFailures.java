package io.messagingfailure.rules;

import java.lang.reflect.Method;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.RecoverableDataAccessException;
import org.springframework.dao.TransientDataAccessException;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Recognizes failures that pass by themselves, by type, SQL state and HTTP status, and never by their text. */
final class TransientFailures {

    private static final Set<Class<? extends Throwable>> TYPES = Set.of(
            SocketException.class,
            SocketTimeoutException.class,
            UnknownHostException.class,
            UnresolvedAddressException.class,
            HttpTimeoutException.class,
            TimeoutException.class,
            RetriableException.class,
            SQLTransientException.class,
            SQLRecoverableException.class,
            SQLNonTransientConnectionException.class,
            TransientDataAccessException.class,
            RecoverableDataAccessException.class,
            DataAccessResourceFailureException.class,
            CannotCreateTransactionException.class);

    /** Types of libraries that the application may not have. */
    private static final Set<String> TYPE_NAMES = Set.of(
            "io.netty.handler.timeout.TimeoutException",
            "org.apache.hc.core5.http.NoHttpResponseException",
            "org.springframework.web.client.ResourceAccessException",
            "org.springframework.web.reactive.function.client.WebClientRequestException");

    /** The accessors of the status in the exceptions of HTTP clients, followed in turn. */
    private static final Map<String, List<String>> STATUS_ACCESSORS = Map.of(
            "org.springframework.web.client.RestClientResponseException", List.of("getStatusCode", "value"),
            "org.springframework.web.reactive.function.client.WebClientResponseException",
                    List.of("getStatusCode", "value"),
            "feign.FeignException", List.of("status"),
            "io.confluent.kafka.schemaregistry.client.rest.exceptions.RestClientException", List.of("getStatus"));

    private static final Set<Object> STATUSES = Set.of(429, 502, 503, 504);
    private static final Set<String> TRANSIENT_STATES = Set.of("08", "40", "53", "57", "58");

    /** A bad or oversized row, whatever Spring or the driver wraps it in. */
    private static final Set<String> ROW_STATES = Set.of("22", "23", "54");

    private TransientFailures() {}

    /** The outermost link that is transient, if any. */
    static @Nullable Throwable find(List<Throwable> chain) {
        Throwable found = null;
        for (Throwable link : chain) {
            if (hasState(link, ROW_STATES)) {
                return null;
            }
            if (found == null && isTransient(link)) {
                found = link;
            }
        }
        return found;
    }

    private static boolean isTransient(Throwable link) {
        if (hasState(link, TRANSIENT_STATES)) {
            return true;
        }
        for (Class<?> type = link.getClass(); type != null; type = type.getSuperclass()) {
            List<String> accessors = STATUS_ACCESSORS.get(type.getName());
            if (TYPES.contains(type)
                    || TYPE_NAMES.contains(type.getName())
                    || (accessors != null && hasTransientStatus(link, accessors))) {
                return true;
            }
        }
        return false;
    }

    private static boolean hasState(Throwable link, Set<String> classes) {
        String state = link instanceof SQLException sql ? sql.getSQLState() : null;
        return state != null && state.length() >= 2 && classes.contains(state.substring(0, 2));
    }

    private static boolean hasTransientStatus(Throwable link, List<String> accessors) {
        Object value = link;
        for (String accessor : accessors) {
            Method method = value == null ? null : ReflectionUtils.findMethod(value.getClass(), accessor);
            if (method == null) {
                return false;
            }
            value = ReflectionUtils.invokeMethod(ClassUtils.getPubliclyAccessibleMethodIfPossible(method, null), value);
        }
        return value != null && STATUSES.contains(value);
    }
}
