package io.messagingfailure.rules;

import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.RecoverableDataAccessException;
import org.springframework.dao.TransientDataAccessException;
import org.springframework.transaction.CannotCreateTransactionException;

/**
 * Recognizes failures that pass by themselves, by type and code, and never by their text. Some clients have no type for a
 * closed connection. It is told by the class that threw, so a version that moves that code gets the default rule.
 */
final class TransientFailures {

    private static final Set<Class<? extends Throwable>> TYPES = Set.of(
            SocketException.class,
            SocketTimeoutException.class,
            UnknownHostException.class,
            UnresolvedAddressException.class,
            HttpTimeoutException.class,
            TimeoutException.class,
            RejectedExecutionException.class,
            RetriableException.class,
            SQLTransientException.class,
            SQLRecoverableException.class,
            SQLNonTransientConnectionException.class,
            TransientDataAccessException.class,
            RecoverableDataAccessException.class,
            DataAccessResourceFailureException.class,
            CannotCreateTransactionException.class);

    private TransientFailures() {}

    /** The outermost link that is transient, if any. A cause that shows a bad row overrules what wraps it. */
    static @Nullable Throwable find(List<Throwable> chain) {
        Throwable found = null;
        boolean connecting = false;
        for (Throwable link : chain) {
            if (SqlFailures.isBadRow(link)) {
                return null;
            }
            connecting |= SqlFailures.isFailureToConnect(link);
            if (!connecting && SqlFailures.isMislabelled(link)) {
                found = null;
            } else if (found == null && isTransient(link)) {
                found = link;
            }
        }
        return found;
    }

    private static boolean isTransient(Throwable link) {
        for (Class<?> type = link.getClass(); type != null; type = type.getSuperclass()) {
            if (TYPES.contains(type)) {
                return true;
            }
        }
        return SqlFailures.isOutage(link) || ClientFailures.isOutage(link);
    }
}
