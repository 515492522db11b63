package io.messagingfailure.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.internal.port.WaitingRequest;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A handler's {@link WaitingRequest}s as one column: a line for each, of its fields with a space between them. */
public final class RequestLines {

    /** Far more than operators make in the second that a handler takes to read them. */
    private static final int KEPT = 20;

    private RequestLines() {}

    /** The column with one more request, and without the oldest if it is full. */
    public static String append(String column, WaitingRequest request) {
        List<String> lines = new ArrayList<>(column.lines().toList());
        WaitingRequest.Cause cause = request.cause();
        Stream<Object> fields = Stream.concat(
                Stream.of(request.id(), request.givesUp(), request.at(), request.receivedBy(), request.failedBy()),
                cause == null ? Stream.empty() : Stream.of(cause.rootCauseType(), cause.frame(), cause.code()));
        lines.add(
                fields.map(field -> URLEncoder.encode(field.toString(), UTF_8)).collect(Collectors.joining(" ")));
        return String.join("\n", lines.subList(Math.max(0, lines.size() - KEPT), lines.size()));
    }

    public static List<WaitingRequest> read(@Nullable String column) {
        return column == null
                ? List.of()
                : column.lines().map(RequestLines::parse).toList();
    }

    private static WaitingRequest parse(String line) {
        List<String> fields = Stream.of(line.split(" ", -1))
                .map(field -> URLDecoder.decode(field, UTF_8))
                .toList();
        return new WaitingRequest(
                Long.parseLong(fields.get(0)),
                Boolean.parseBoolean(fields.get(1)),
                Long.parseLong(fields.get(2)),
                Long.parseLong(fields.get(3)),
                Long.parseLong(fields.get(4)),
                fields.size() == 5 ? null : new WaitingRequest.Cause(fields.get(5), fields.get(6), fields.get(7)));
    }
}
