package io.messagingfailure.internal.endpoint;

import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.internal.relay.OutboxOperations;
import io.messagingfailure.internal.relay.OutboxOperations.Choice;
import io.messagingfailure.internal.relay.OutboxOperations.Detail;
import io.messagingfailure.internal.relay.OutboxOperations.Refusal;
import io.messagingfailure.internal.relay.OutboxOperations.Result;
import io.messagingfailure.internal.relay.OutgoingRecord;
import io.messagingfailure.internal.relay.SendError;
import io.messagingfailure.internal.relay.TopicBacklog;
import java.util.List;
import java.util.function.BiFunction;

/** The paths that show the outbox, and decide on the records that Kafka has refused. */
record OutboxRoutes(OutboxOperations outbox, Permissions permissions) {

    private static final int DEFAULT_PAGE_SIZE = 50;

    void addTo(Routes routes) {
        routes.get("outbox", List.of(), (none, request) -> overview(permissions.valuesFor(request)));
        routes.get("outbox/refused", List.of("size", "after"), (none, request) -> refused(request));
        routes.get(
                "outbox/refused/{id}",
                List.of(),
                (id, request) -> detail(outbox.show(Request.id(id)), permissions.valuesFor(request)));
        addAction(routes, "retry", outbox::retry, List.of("topic"));
        addAction(routes, "discard", outbox::discard, List.of("topic", "includeWaiting"));
    }

    private static void addAction(
            Routes routes, String name, BiFunction<Choice, String, Result> action, List<String> parameters) {
        routes.post(
                "outbox/refused/{id}/" + name,
                List.of(),
                (id, request) -> result(action.apply(new Choice.One(Request.id(id)), request.actor())));
        routes.post(
                "outbox/" + name,
                parameters,
                (none, request) -> result(action.apply(ofTopic(request), request.actor())));
    }

    private static Choice ofTopic(Request request) {
        String topic = request.text("topic");
        if (topic == null || !topic.matches("[A-Za-z0-9._-]{1,249}")) {
            throw OperationException.invalid("Give the name of the records' topic as 'topic'.");
        }
        return request.flag("includeWaiting") ? new Choice.All(topic) : new Choice.Refused(topic);
    }

    private static JsonNode result(Result result) {
        return Json.object().put("actionId", Json.text(result.actionId())).put("count", result.count());
    }

    private JsonNode overview(Values values) {
        List<TopicBacklog> topics = outbox.topics();
        return Json.object()
                .put("name", outbox.name())
                .put("depth", topics.stream().mapToLong(TopicBacklog::depth).sum())
                .set("topics", Json.array(topics, topic -> topic(topic, values)));
    }

    private static JsonNode topic(TopicBacklog topic, Values values) {
        SendError error = topic.lastError();
        return Json.object()
                .put("topic", topic.topic())
                .put("depth", topic.depth())
                .put("refused", topic.refused())
                .put("oldestWaiting", Json.text(topic.oldest()))
                .set("lastError", error == null ? null : values.error(error));
    }

    private JsonNode refused(Request request) {
        Values values = permissions.valuesFor(request);
        int size = (int) request.number("size", 1, DeadLetters.MAX_SIZE, DEFAULT_PAGE_SIZE);
        return Json.page(
                outbox.refused(request.number("after", 0, Long.MAX_VALUE, 0), size),
                refusal -> refusal(refusal, values));
    }

    private static ObjectNode refusal(Refusal refusal, Values values) {
        return Json.object()
                .put("id", Json.text(refusal.id()))
                .put("topic", refusal.topic())
                .put("size", refusal.size())
                .put("sentAt", Json.text(refusal.sentAt()))
                .set("error", values.error(refusal.error()));
    }

    private static JsonNode detail(Detail detail, Values values) {
        OutgoingRecord record = detail.record();
        return refusal(detail.refusal(), values)
                .put("partition", record.partition())
                .put("behind", detail.behind())
                .setAll(values.record(record.key(), record.value(), record.headers()));
    }
}
