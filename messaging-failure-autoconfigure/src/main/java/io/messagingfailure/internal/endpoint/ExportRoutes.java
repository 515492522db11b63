package io.messagingfailure.internal.endpoint;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Page;
import io.messagingfailure.internal.operations.Payloads;
import java.io.ByteArrayOutputStream;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.util.MimeType;

/** The path that gives dead letters as JSON lines, a page at a time. */
record ExportRoutes(Services services, Permissions permissions) {

    private static final long PAGE_BYTES = 8 << 20;

    void addTo(Routes routes) {
        routes.file("export", Filters.and("ids", "all", "size", "after"), this::export);
    }

    private WebEndpointResponse<byte[]> export(Request request) {
        Values values = permissions.valuesFor(request);
        Page<DeadLetter> page = services.repairs()
                .records(
                        Filters.selection(request),
                        Filters.header(request, values),
                        request.number("after", 0, Long.MAX_VALUE, 0),
                        request.pageSize(DeadLetters.MAX_SIZE),
                        PAGE_BYTES);
        ByteArrayOutputStream lines = new ByteArrayOutputStream();
        try (Payloads.Reader reader = services.payloads().open()) {
            for (DeadLetter letter : page.items()) {
                lines.writeBytes(Json.bytes(line(letter, values, reader)));
                lines.write('\n');
            }
        }
        if (page.next() != null) {
            request.exchange().setHeader("Next-After", page.next());
        }
        return new WebEndpointResponse<>(lines.toByteArray(), new MimeType("application", "jsonl"));
    }

    private static JsonNode line(DeadLetter letter, Values values, Payloads.Reader reader) {
        Envelope record = letter.envelope();
        return Json.object()
                .put("id", Json.text(letter.id()))
                .put("handler", letter.handler())
                .put("consumerGroup", letter.group())
                .put("topic", record.topic())
                .put("partition", record.partition())
                .put("offset", record.offset())
                .put("attempts", letter.attempts())
                .setAll(values.record(letter.group(), record, reader))
                .set("failure", values.failure(letter.failure()));
    }
}
