package io.messagingfailure.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.deadletter.Selection;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the filter that queries and bulk actions share. */
final class Filters {

    private static final List<String> NAMES =
            List.of("handler", "topic", "key", "keyBase64", "header", "exception", "group", "from", "to", "overtaken");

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
                request.time("to"),
                request.text("overtaken") == null ? null : request.flag("overtaken"));
    }

    /** Guessing at a header would tell what it holds, so this is only for those who may see it. */
    static @Nullable Header header(Request request, Values values) {
        String text = request.text("header");
        if (text == null) {
            return null;
        } else if (!values.shown()) {
            throw OperationException.invalid(
                    "Headers are hidden, so nothing can be filtered by them. See management.endpoint.deadletters.show-values.");
        }
        int equals = text.indexOf('=');
        if (equals < 1) {
            throw OperationException.invalid(
                    "'header' must be a header's name, '=' and its value, such as tenant=north.");
        }
        return new Header(text.substring(0, equals), text.substring(equals + 1).getBytes(UTF_8));
    }

    /** The ids, the filter or everything. The header is not part of it. */
    static Selection selection(Request request) {
        boolean all = request.flag("all");
        String ids = request.text("ids");
        DeadLetterFilter filter = of(request);
        boolean filtered = !filter.isEmpty() || request.text("header") != null;
        if (Collections.frequency(List.of(ids != null, filtered, all), true) != 1) {
            throw OperationException.invalid("Give exactly one of: 'ids', separated by commas; a filter ("
                    + String.join(", ", NAMES) + "); or \"all\": true for every dead letter.");
        }
        if (ids != null) {
            return Selection.of(Stream.of(ids.split(",", -1))
                    .map(id -> Request.id(id.strip()))
                    .toList());
        }
        return filter.isEmpty() ? Selection.all() : Selection.matching(filter);
    }
}
