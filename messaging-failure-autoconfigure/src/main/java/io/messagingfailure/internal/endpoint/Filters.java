package io.messagingfailure.internal.endpoint;

import io.messagingfailure.deadletter.DeadLetterFilter;
import java.util.List;
import java.util.stream.Stream;

/** Reads the filter that queries and bulk actions share. */
final class Filters {

    private static final List<String> NAMES =
            List.of("handler", "topic", "key", "keyBase64", "exception", "group", "from", "to");

    private Filters() {}

    /** The filter's parameters and some more. */
    static List<String> and(String... more) {
        return Stream.concat(NAMES.stream(), Stream.of(more)).toList();
    }

    static DeadLetterFilter of(Request request) {
        return new DeadLetterFilter(
                request.text("handler"),
                request.text("topic"),
                request.bytes("key"),
                request.text("exception"),
                request.text("group"),
                request.time("from"),
                request.time("to"));
    }
}
