package io.messagingfailure.internal.endpoint;

import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.DeadLetterCounts;
import io.messagingfailure.deadletter.DeadLetterDetail;
import io.messagingfailure.deadletter.DeadLetterSummary;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.FailureGroup;
import io.messagingfailure.deadletter.HistoryEntry;
import java.time.Instant;
import java.util.List;

/** The paths that find and show dead letters. */
record QueryRoutes(DeadLetters deadLetters, Permissions permissions) {

    private static final int DEFAULT_PAGE_SIZE = 50;
    private static final int DEFAULT_BUCKETS = 60;

    void addTo(Routes routes) {
        routes.get("count", Filters.and(), (none, request) -> counts(deadLetters.count(Filters.of(request))));
        routes.get(
                "groups",
                Filters.and(),
                (none, request) -> Json.items(deadLetters.groups(Filters.of(request)), QueryRoutes::group));
        routes.get("timeline", Filters.and("buckets"), (none, request) -> timeline(request));
        routes.get("list", Filters.and("size", "after"), (none, request) -> list(request));
        routes.get(
                "{id}",
                List.of(),
                (id, request) -> detail(deadLetters.show(Request.id(id)), permissions.valuesFor(request)));
        routes.get("{id}/history", List.of(), (id, request) -> history(Request.id(id), permissions.valuesFor(request)));
        routes.get(
                "audit",
                List.of("size", "after"),
                (none, request) ->
                        Json.page(deadLetters.audit(request.text("after"), pageSize(request)), QueryRoutes::audit));
    }

    private static int pageSize(Request request) {
        return (int) request.number("size", 1, DeadLetters.MAX_SIZE, DEFAULT_PAGE_SIZE);
    }

    private JsonNode list(Request request) {
        return Json.page(
                deadLetters.list(Filters.of(request), request.text("after"), pageSize(request)), QueryRoutes::summary);
    }

    private JsonNode timeline(Request request) {
        int buckets = (int) request.number("buckets", 2, DeadLetters.MAX_SIZE, DEFAULT_BUCKETS);
        return Json.items(
                deadLetters.timeline(Filters.of(request), buckets),
                bucket -> Json.object()
                        .put("from", Json.text(bucket.from()))
                        .put("to", Json.text(bucket.to()))
                        .put("count", bucket.count()));
    }

    private JsonNode history(long id, Values values) {
        return Json.items(deadLetters.history(id), entry -> historyEntry(entry, values));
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

    private static JsonNode detail(DeadLetterDetail detail, Values values) {
        long timestamp = detail.envelope().timestamp();
        Envelope original = detail.original();
        return summary(detail.summary())
                .put("holdsKey", detail.holdsKey())
                .put("timestamp", timestamp < 0 ? null : Json.text(Instant.ofEpochMilli(timestamp)))
                .setAll(values.record(detail.envelope()))
                .set("originalValue", original == null ? null : values.bytes(original.value()))
                .set("failure", values.failure(detail.failure()))
                .set("history", Json.array(detail.history(), entry -> historyEntry(entry, values)));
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

    private static JsonNode audit(AuditEntry entry) {
        return Json.object()
                .put("actionId", Json.text(entry.id()))
                .put("at", Json.text(entry.at()))
                .put("actor", entry.actor())
                .put("action", entry.action().name())
                .put("target", entry.target())
                .put("count", entry.count());
    }
}
