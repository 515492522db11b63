package io.messagingfailure.engine;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.deadletter.Failure;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Describes exceptions: in full for the store, and without their messages for logs. */
public final class Failures {

    private static final int MAX_CAUSES = 16;
    private static final int MAX_FRAMES = 60;
    private static final int MAX_MESSAGE_IN_TRACE = 1_000;
    private static final String ENGINE = Failures.class.getPackageName() + ".";

    /** Frames from these only carry a call from the lane to the application. */
    private static final List<String> DISPATCH =
            List.of("jdk.internal.reflect.", "java.lang.reflect.", "io.messagingfailure.kafka.");

    /** Frames from these are not the application's. */
    private static final List<String> LIBRARIES = List.of(
            "java.",
            "javax.",
            "jakarta.",
            "jdk.",
            "sun.",
            "com.sun.",
            "kotlin.",
            "kotlinx.",
            "scala.",
            "org.springframework.",
            "org.apache.",
            "org.hibernate.",
            "org.postgresql.",
            "org.h2.",
            "org.mariadb.",
            "org.jooq.",
            "com.mysql.",
            "com.zaxxer.",
            "com.fasterxml.",
            "com.google.",
            "tools.jackson.",
            "io.netty.",
            "io.micrometer.",
            "io.confluent.",
            "io.grpc.",
            "reactor.",
            "okhttp3.",
            "okio.",
            "feign.",
            "io.messagingfailure.engine.",
            "io.messagingfailure.kafka.",
            "io.messagingfailure.jdbc.",
            ApplyItemException.class.getName());

    private Failures() {}

    static Failure describe(Throwable failure, Instant at) {
        List<Throwable> chain = chain(failure);
        StringBuilder trace = new StringBuilder();
        String frame = "";
        // The innermost cause says most, so every cause gets an equal share of the room.
        int share = Failure.MAX_STACK_TRACE_LENGTH / chain.size();
        for (Throwable link : chain) {
            List<StackTraceElement> frames = framesAboveLane(link);
            append(trace, link, frames, trace.length() + share);
            frame = frames.stream()
                    .filter(Failures::isApplication)
                    .findFirst()
                    .map(f -> f.getClassName() + "." + f.getMethodName())
                    .orElse(frame);
        }
        Throwable root = chain.get(chain.size() - 1);
        return new Failure(
                at,
                failure.getClass().getName(),
                messageOf(failure),
                root.getClass().getName(),
                frame,
                trace.toString());
    }

    /** The types of the exception and its causes, with SQL states. It is safe to log, as it quotes no message. */
    public static String summary(Throwable failure) {
        return chain(failure).stream()
                .map(link -> link.getClass().getName()
                        + (link instanceof SQLException sql && sql.getSQLState() != null
                                ? " (SQL state " + sql.getSQLState() + ")"
                                : ""))
                .collect(Collectors.joining(", caused by "));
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

    private static void append(StringBuilder trace, Throwable link, List<StackTraceElement> frames, int limit) {
        trace.append(trace.isEmpty() ? "" : "Caused by: ")
                .append(link.getClass().getName());
        String message = messageOf(link);
        if (message != null) {
            // Indented, no line of a message can pass for a frame when the endpoint hides messages.
            String indented = message.substring(0, Math.min(message.length(), MAX_MESSAGE_IN_TRACE))
                    .replace("\n", "\n  ");
            trace.append(": ").append(indented, 0, Math.min(indented.length(), MAX_MESSAGE_IN_TRACE));
        }
        trace.append('\n');
        int shown = 0;
        for (; shown < Math.min(frames.size(), MAX_FRAMES) && trace.length() < limit - 400; shown++) {
            trace.append("\tat ").append(frames.get(shown)).append('\n');
        }
        if (shown < frames.size()) {
            trace.append("\t... ").append(frames.size() - shown).append(" more\n");
        }
        for (Throwable suppressed : Arrays.stream(link.getSuppressed()).limit(3).toList()) {
            trace.append("\tSuppressed: ").append(summary(suppressed)).append('\n');
        }
    }

    /** The lane's own frames, at the bottom of every trace, say nothing. */
    private static List<StackTraceElement> framesAboveLane(Throwable link) {
        List<StackTraceElement> frames = Arrays.asList(link.getStackTrace());
        for (int i = 1; i < frames.size(); i++) {
            if (frames.get(i).getClassName().startsWith(ENGINE)
                    && !frames.get(i - 1).getClassName().startsWith(ENGINE)) {
                int end = i;
                while (end > 1 && DISPATCH.stream().anyMatch(frames.get(end - 1).getClassName()::startsWith)) {
                    end--;
                }
                return frames.subList(0, end);
            }
        }
        return frames;
    }

    private static boolean isApplication(StackTraceElement frame) {
        String type = frame.getClassName();
        return !type.contains(ClassUtils.CGLIB_CLASS_SEPARATOR)
                && LIBRARIES.stream().noneMatch(type::startsWith);
    }

    private static @Nullable String messageOf(Throwable link) {
        try {
            return link.getMessage();
        } catch (RuntimeException e) {
            return "(getMessage() threw " + e.getClass().getName() + ")";
        }
    }

    private static List<Throwable> chain(Throwable failure) {
        List<Throwable> chain = new ArrayList<>();
        for (Throwable link = failure;
                link != null && chain.size() < MAX_CAUSES && !chain.contains(link);
                link = link.getCause()) {
            chain.add(link);
        }
        return chain;
    }
}
