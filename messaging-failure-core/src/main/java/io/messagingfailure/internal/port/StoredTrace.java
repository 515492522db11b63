package io.messagingfailure.internal.port;

import io.messagingfailure.deadletter.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the stack trace of a failure. A stored trace indents the later lines of a message, so none of those can pass for
 * a frame or a heading. Only {@link #rootMessage} may quote a payload.
 */
public record StoredTrace(Failure failure) {

    private static final String CAUSED_BY = "Caused by: ";
    private static final Pattern HEADING = Pattern.compile(CAUSED_BY + "[\\p{javaJavaIdentifierPart}.]+(?=: |\\z)");
    private static final Pattern CODE = Pattern.compile("\t\\((SQL state|HTTP status) \\w{1,10}\\)");
    private static final Pattern FRAME = Pattern.compile("\tat [^(]+\\([^()]*\\)|\t\\.\\.\\. \\d+ more");

    /** The trace with its types, codes and frames, and no message. */
    public String withoutMessages() {
        return failure.stackTrace().isEmpty() ? "" : String.join("\n", safeLines()) + "\n";
    }

    /** The chain of exception types with their codes, as {@link Failures#summary} gives it. */
    public String summary() {
        if (failure.stackTrace().isEmpty() && !failure.rootCauseType().equals(failure.exceptionType())) {
            return failure.exceptionType() + ", caused by " + failure.rootCauseType();
        }
        StringBuilder chain = new StringBuilder();
        for (String line : safeLines()) {
            if (!FRAME.matcher(line).matches()) {
                chain.append(line.replace(CAUSED_BY, ", caused by ").replace('\t', ' '));
            }
        }
        return chain.toString();
    }

    /** The innermost SQL state or HTTP status, such as {@code SQL state 42703}, or empty if there is none. */
    public String code() {
        String trace = failure.stackTrace();
        int start = trace.lastIndexOf("\n\t(") + 1;
        Matcher code = CODE.matcher(trace).region(start, trace.length());
        return code.lookingAt() ? trace.substring(start + 2, code.end() - 1) : "";
    }

    /** The innermost cause's frames down to the application's first, each after a line break. */
    public String rootFrames() {
        StringBuilder frames = new StringBuilder();
        boolean reached = false;
        for (String line : safeLines()) {
            if (line.startsWith(CAUSED_BY)) {
                frames.setLength(0);
                reached = false;
            } else if (!reached && FRAME.matcher(line).matches()) {
                frames.append('\n').append(line);
                reached = !failure.frame().isEmpty() && line.contains(failure.frame() + "(");
            }
        }
        return frames.toString();
    }

    /** The message of the innermost cause, or the exception's own if the trace shows no cause. */
    public @Nullable String rootMessage() {
        String trace = failure.stackTrace();
        int heading = trace.lastIndexOf("\n" + CAUSED_BY);
        if (heading < 0) {
            return failure.message();
        }
        String link = trace.substring(heading + 1 + CAUSED_BY.length()).split("\n(?!  )", 2)[0];
        int message = link.indexOf(": ");
        return message < 0 ? null : link.substring(message + 2).replace("\n  ", "\n");
    }

    private List<String> safeLines() {
        List<String> lines = new ArrayList<>(List.of(failure.exceptionType()));
        for (String line : failure.stackTrace().split("\n", -1)) {
            Matcher heading = HEADING.matcher(line);
            if (heading.lookingAt()) {
                lines.add(heading.group());
            } else if (FRAME.matcher(line).matches() || CODE.matcher(line).matches()) {
                lines.add(line);
            }
        }
        return lines;
    }
}
