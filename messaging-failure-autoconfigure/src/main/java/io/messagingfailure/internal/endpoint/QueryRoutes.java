package io.messagingfailure.internal.endpoint;

import io.messagingfailure.deadletter.DeadLetterCounts;
import io.messagingfailure.deadletter.DeadLetterDetail;
import io.messagingfailure.deadletter.DeadLetterSummary;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.deadletter.FailureGroup;
import io.messagingfailure.deadletter.HistoryEntry;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.deadletter.Page;
import io.messagingfailure.internal.operations.Payloads;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The paths that find and show dead letters. */
record QueryRoutes(Services services, Permissions permissions) {

    static final int PAGE_SIZE = 50;

    /** A list shows no longer key. */
    private static final int KEY_BYTES = 256;

    private static final int DEFAULT_BUCKETS = 60;

    void addTo(Routes routes) {
        routes.get(
                "count",
                Filters.and(),
                (none, request) -> counts(deadLetters(request).count(Filters.of(request))));
        routes.get(
                "groups",
                Filters.and(),
                (none, request) -> Json.items(deadLetters(request).groups(Filters.of(request)), QueryRoutes::group));
        routes.get("timeline", Filters.and("buckets"), (none, request) -> timeline(request));
        routes.get("list", Filters.and("size", "after"), (none, request) -> list(request));
        routes.get(
                "{id}",
                List.of(),
                (id, request) -> detail(services.deadLetters().show(Request.id(id)), permissions.valuesFor(request)));
        routes.get("{id}/history", List.of(), (id, request) -> history(Request.id(id), permissions.valuesFor(request)));
    }

    private DeadLetters deadLetters(Request request) {
        return services.deadLetters(request, permissions.valuesFor(request));
    }

    private JsonNode list(Request request) {
        Values values = permissions.valuesFor(request);
        Page<DeadLetterSummary> page =
                deadLetters(request).list(Filters.of(request), request.text("after"), request.pageSize(PAGE_SIZE));
        Map<Long, byte[]> keys = values.shown()
                ? services.repairs()
                        .keys(page.items().stream().map(DeadLetterSummary::id).toList(), KEY_BYTES + 1)
                : Map.of();
        return Json.page(page, letter -> {
            byte[] key = keys.get(letter.id());
            return summary(letter)
                    .set(
                            "key",
                            key != null && key.length > KEY_BYTES
                                    ? Json.object().put("format", "long")
                                    : values.bytes(key));
        });
    }

    private JsonNode detail(DeadLetterDetail detail, Values values) {
        Envelope original = detail.original();
        try (Payloads.Reader reader = services.payloads().open()) {
            return summary(detail.summary())
                    .put("holdsKey", detail.holdsKey())
                    .put(
                            "edits",
                            detail.history().stream()
                                    .filter(HistoryEntry.Edited.class::isInstance)
                                    .count())
                    .setAll(values.record(detail.summary().group(), detail.envelope(), reader))
                    .set("originalValue", original == null ? null : values.bytes(original.value()))
                    .set("failure", values.failure(detail.failure()))
                    .set("history", Json.array(wholeHistory(detail), entry -> historyEntry(entry, values)));
        }
    }

    private JsonNode history(long id, Values values) {
        List<HistoryEntry> history;
        try {
            history = wholeHistory(services.deadLetters().show(id));
        } catch (OperationException e) {
            if (e.reason() != OperationException.Reason.NOT_FOUND) {
                throw e;
            }
            history = services.deadLetters().history(id);
        }
        return Json.items(history, entry -> historyEntry(entry, values));
    }

    /** The history with the last failure in its place, which is after the replay that followed the failure before. */
    private static List<HistoryEntry> wholeHistory(DeadLetterDetail detail) {
        List<HistoryEntry> history = new ArrayList<>(detail.history());
        int place = 0;
        boolean awaitsReplay = false;
        for (int i = 0; i < history.size(); i++) {
            boolean failed = history.get(i) instanceof HistoryEntry.Failed;
            place = failed || awaitsReplay ? i + 1 : place;
            awaitsReplay = failed || (awaitsReplay && !(history.get(i) instanceof HistoryEntry.Replayed));
        }
        Failure last = detail.failure();
        history.add(place, new HistoryEntry.Failed(detail.summary().attempts(), last.withText(last.message(), "")));
        return history;
    }

    private JsonNode timeline(Request request) {
        int buckets = (int) request.number("buckets", 2, DeadLetters.MAX_SIZE, DEFAULT_BUCKETS);
        return Json.items(
                deadLetters(request).timeline(Filters.of(request), buckets),
                bucket -> Json.object()
                        .put("from", Json.text(bucket.from()))
                        .put("to", Json.text(bucket.to()))
                        .put("count", bucket.count()));
    }

    private static JsonNode counts(DeadLetterCounts counts) {
        return Json.object()
                .put("total", counts.total())
                .set("byHandler", Json.counts(counts.byHandler()))
                .set("byTopic", Json.counts(counts.byTopic()))
                .set("byExceptionType", Json.counts(counts.byExceptionType()));
    }

    private static JsonNode group(FailureGroup group) {
        return Json.object()
                .put("id", group.id())
                .put("count", group.count())
                .put("rootCauseType", group.rootCauseType())
                .put("frame", group.frame())
                .set("handlers", Json.texts(group.handlers()))
                .put("firstSeen", Json.text(group.firstSeen()))
                .put("lastSeen", Json.text(group.lastSeen()));
    }

    private static ObjectNode summary(DeadLetterSummary summary) {
        return Json.object()
                .put("id", Json.text(summary.id()))
                .put("state", summary.state().name())
                .put("handler", summary.handler())
                .put("consumerGroup", summary.group())
                .put("topic", summary.topic())
                .put("partition", summary.partition())
                .put("offset", summary.offset())
                .put("size", summary.size())
                .put("failedAt", Json.text(summary.failedAt()))
                .put("exceptionType", summary.exceptionType())
                .put("rootCauseType", summary.rootCauseType())
                .put("frame", summary.frame())
                .put("group", summary.failureGroup())
                .put("attempts", summary.attempts())
                .put("replays", summary.replays())
                .put("superseded", summary.superseded())
                .put("overtaken", summary.overtaken())
                .put("orphan", summary.orphan());
    }

    private static JsonNode historyEntry(HistoryEntry entry, Values values) {
        ObjectNode node = Json.object().put("at", Json.text(entry.at()));
        if (entry instanceof HistoryEntry.Failed failed) {
            return node.put("event", "FAILED")
                    .put("attempts", failed.attempts())
                    .set("failure", values.failure(failed.failure()));
        }
        if (entry instanceof HistoryEntry.Replayed replayed) {
            return node.put("event", "REPLAYED")
                    .put("actor", replayed.actor())
                    .put("actionId", Json.text(replayed.actionId()));
        }
        if (entry instanceof HistoryEntry.Discarded discarded) {
            return node.put("event", "DISCARDED")
                    .put("actor", discarded.actor())
                    .put("actionId", Json.text(discarded.actionId()));
        }
        HistoryEntry.Edited edited = (HistoryEntry.Edited) entry;
        return node.put("event", "EDITED")
                .put("actor", edited.actor())
                .set("previousValue", values.bytes(edited.previousValue()));
    }
}
