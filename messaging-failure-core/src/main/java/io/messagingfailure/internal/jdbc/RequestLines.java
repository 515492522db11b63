package io.messagingfailure.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.internal.port.WaitingRequest;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A handler's {@link WaitingRequest}s as one column: a line for each, of its fields with a space between them. */
public final class RequestLines {

    /** Far more than operators make in the second that a handler takes to read them. */
    private static final int KEPT = 20;

    private RequestLines() {}

    /** The column with one more request, and without the oldest if it is full. */
    public static String append(String column, WaitingRequest request) {
        List<String> lines = new ArrayList<>(column.lines().toList());
        lines.add(request.id() + " " + request.givesUp() + " " + request.at() + " "
                + URLEncoder.encode(Objects.requireNonNullElse(request.rootCauseType(), ""), UTF_8) + " "
                + URLEncoder.encode(request.frame(), UTF_8));
        return String.join("\n", lines.subList(Math.max(0, lines.size() - KEPT), lines.size()));
    }

    static List<WaitingRequest> read(@Nullable String column) {
        return column == null
                ? List.of()
                : column.lines()
                        .map(line -> line.split(" ", -1))
                        .map(fields -> new WaitingRequest(
                                Long.parseLong(fields[0]),
                                Boolean.parseBoolean(fields[1]),
                                Long.parseLong(fields[2]),
                                fields[3].isEmpty() ? null : URLDecoder.decode(fields[3], UTF_8),
                                URLDecoder.decode(fields[4], UTF_8)))
                        .toList();
    }
}
