package io.messagingfailure.internal.failure;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.port.Failures;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Describes an exception for the store, with no more work than its message's fate calls for. */
public final class Diagnosis {

    private static final int MAX_MESSAGE_IN_TRACE = 1_000;
    private static final String INTERNAL = "io.messagingfailure.internal.";

    private static final List<String> ENGINE = List.of(INTERNAL + "call.", INTERNAL + "lane.");

    /** Frames from these only carry a call from the lane to the application. */
    private static final List<String> DISPATCH = List.of("jdk.internal.reflect.", "java.lang.reflect.", INTERNAL);

    /** Frames from these packages are not the application's. */
    private static final Pattern LIBRARIES =
            Pattern.compile("(javax?|jakarta|jdk|sun|kotlinx?|scala|reactor|okhttp3|okio"
                    + "|feign|tools.jackson|software.amazon|org.(springframework|apache|hibernate|postgresql|h2|mariadb|jooq)"
                    + "|com.(sun|mysql|zaxxer|fasterxml|google|amazonaws|mongodb)|io.(netty|micrometer|confluent|grpc))\\..*"
                    + "|io.messagingfailure.(internal.(?!endpoint).*|ApplyItemException)");

    /** No more of the exception, or of one of its causes, than can be stored. */
    private record Link(
            String type,
            String code,
            @Nullable String message,
            List<StackTraceElement> frames,
            int depth,
            List<String> suppressed) {

        Link(Throwable link, List<StackTraceElement> frames) {
            this(
                    link.getClass().getName(),
                    Failures.code(link).strip(),
                    messageOf(link),
                    List.copyOf(frames.subList(0, Math.min(frames.size(), Failures.MAX_FRAMES))),
                    frames.size(),
                    Arrays.stream(link.getSuppressed())
                            .limit(3)
                            .map(Failures::summary)
                            .toList());
        }

        void appendTo(StringBuilder trace, int limit) {
            trace.append(trace.isEmpty() ? "" : "Caused by: ").append(type);
            if (message != null) {
                // Indented, no line of a message can pass for a frame when the endpoint hides messages.
                String indented = message.substring(0, Math.min(message.length(), MAX_MESSAGE_IN_TRACE))
                        .replace("\n", "\n  ");
                trace.append(": ").append(indented, 0, Math.min(indented.length(), MAX_MESSAGE_IN_TRACE));
            }
            trace.append('\n');
            if (!code.isEmpty()) {
                trace.append('\t').append(code).append('\n');
            }
            int shown = 0;
            for (; shown < frames.size() && trace.length() < limit - 400; shown++) {
                trace.append("\tat ").append(frames.get(shown)).append('\n');
            }
            if (shown < depth) {
                trace.append("\t... ").append(depth - shown).append(" more\n");
            }
            suppressed.forEach(
                    summary -> trace.append("\tSuppressed: ").append(summary).append('\n'));
        }
    }

    private final List<Link> chain = new ArrayList<>();
    private final Failure brief;
    private @Nullable Failure full;

    /** It keeps nothing of {@code failure} itself, which may be huge or be thrown again. */
    public Diagnosis(Throwable failure, Instant at) {
        String frame = "";
        for (Throwable cause : Failures.chain(failure)) {
            List<StackTraceElement> frames = framesAboveLane(cause);
            chain.add(new Link(cause, frames));
            frame = frames.stream()
                    .filter(Diagnosis::isApplication)
                    .findFirst()
                    .map(f -> f.getClassName() + "." + f.getMethodName())
                    .orElse(frame);
        }
        String root = chain.get(chain.size() - 1).type();
        brief = new Failure(at, failure.getClass().getName(), chain.get(0).message(), root, frame, "");
    }

    /** Without the stack trace, unless that has an SQL state or an HTTP status, by which operators tell causes apart. */
    Failure brief() {
        return chain.stream().allMatch(link -> link.code().isEmpty()) ? brief : full();
    }

    public Failure full() {
        if (full == null) {
            StringBuilder trace = new StringBuilder();
            // The innermost cause says most, so every cause gets an equal share of the room.
            int share = Failure.MAX_STACK_TRACE_LENGTH / chain.size();
            chain.forEach(link -> link.appendTo(trace, trace.length() + share));
            full = brief.withText(brief.message(), trace.toString());
        }
        return full;
    }

    /** The lane's own frames, at the bottom of every trace, say nothing. */
    private static List<StackTraceElement> framesAboveLane(Throwable link) {
        List<StackTraceElement> frames = Arrays.asList(link.getStackTrace());
        for (int i = 1; i < frames.size(); i++) {
            if (ENGINE.stream().anyMatch(frames.get(i).getClassName()::startsWith)) {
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
                && !LIBRARIES.matcher(type).matches();
    }

    /** Keeps one character too many, by which {@link Failure} knows to mark the cut. */
    private static @Nullable String messageOf(Throwable link) {
        try {
            String message = link.getMessage();
            return message == null
                    ? null
                    : message.substring(0, Math.min(message.length(), Failure.MAX_MESSAGE_LENGTH + 1));
        } catch (RuntimeException e) {
            return "(getMessage() threw " + e.getClass().getName() + ")";
        }
    }
}
