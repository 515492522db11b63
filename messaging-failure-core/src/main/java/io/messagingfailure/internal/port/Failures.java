package io.messagingfailure.internal.port;

import io.messagingfailure.internal.clients.HttpStatuses;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Describes exceptions for logs, without their messages. */
public final class Failures {

    private static final int MAX_CAUSES = 16;
    public static final int MAX_FRAMES = 60;

    private Failures() {}

    /** The types of the exception and its causes, with SQL states and HTTP statuses. It is safe to log, as it quotes no message. */
    public static String summary(Throwable failure) {
        return chain(failure).stream()
                .map(link -> link.getClass().getName() + code(link))
                .collect(Collectors.joining(", caused by "));
    }

    /** The SQL state or HTTP status of this very exception, in brackets after a space, or else nothing. */
    public static String code(Throwable link) {
        if (link instanceof SQLException sql && sql.getSQLState() != null) {
            return " (SQL state " + sql.getSQLState() + ")";
        }
        Integer status = HttpStatuses.of(link);
        return status == null ? "" : " (HTTP status " + status + ")";
    }

    /** The {@link #summary} and the frames of the innermost cause. */
    public static String summaryWithFrames(Throwable failure) {
        List<Throwable> chain = chain(failure);
        return summary(failure) + lines(chain.get(chain.size() - 1).getStackTrace());
    }

    public static String lines(StackTraceElement[] frames) {
        return Arrays.stream(frames)
                .limit(MAX_FRAMES)
                .map(frame -> "\n\tat " + frame)
                .collect(Collectors.joining());
    }

    /** The exception and its causes, and after those what a {@link CaughtException} carries. */
    public static List<Throwable> chain(Throwable failure) {
        List<Throwable> chain = new ArrayList<>();
        for (Throwable link = failure;
                link != null && chain.size() < MAX_CAUSES && !chain.contains(link);
                link = behind(link)) {
            chain.add(link);
        }
        return chain;
    }

    private static @Nullable Throwable behind(Throwable link) {
        return link.getCause() != null
                ? link.getCause()
                : Arrays.stream(link.getSuppressed())
                        .filter(CaughtException.class::isInstance)
                        .findFirst()
                        .map(Throwable::getCause)
                        .orElse(null);
    }
}
