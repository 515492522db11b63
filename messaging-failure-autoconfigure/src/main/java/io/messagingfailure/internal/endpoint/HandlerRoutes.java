package io.messagingfailure.internal.endpoint;

import io.messagingfailure.deadletter.DeadLetterCounts;
import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.engine.control.HandlerReport;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.engine.control.Overview;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.engine.control.WaitingMessage;
import io.messagingfailure.internal.operations.Waiting;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The overview, and the paths that show and steer handlers. */
record HandlerRoutes(Services services, Permissions permissions) {

    private static final Pattern TOKEN = Pattern.compile("(\\d{1,18})_(\\d{1,18})_(\\d{1,18})_(\\w+)");

    void addTo(Routes routes) {
        Handlers handlers = services.handlers();
        routes.get("", List.of(), (none, request) -> overview(handlers.overview()));
        routes.get("handlers", List.of(), (none, request) -> {
            Values values = permissions.valuesFor(request);
            return Json.items(handlers.list(), report -> report(report, values));
        });
        routes.get(
                "handlers/{name}",
                List.of(),
                (name, request) -> report(handlers.show(name), permissions.valuesFor(request)));
        routes.get("handlers/{name}/waiting", List.of("key", "keyBase64"), this::waiting);
        routes.get(
                "handlers/{name}/inbox",
                List.of(),
                (name, request) -> inbox(services.diagnostics().waiting(name), permissions.valuesFor(request)));
        routes.post("handlers/{name}/retry", List.of("group", "all"), (name, request) -> ask(name, false, request));
        routes.post(
                "handlers/{name}/give-up",
                List.of("group", "all", "token"),
                (name, request) -> ask(name, true, request));
        addCommand(routes, "pause", handlers::pause);
        addCommand(routes, "resume", handlers::resume);
        addCommand(routes, "release", handlers::release);
        addCommand(routes, "start", (name, actor) -> handlers.start(name));
        addCommand(routes, "stop", (name, actor) -> handlers.stop(name));
    }

    private static void addCommand(Routes routes, String command, BiConsumer<String, String> action) {
        routes.post("handlers/{name}/" + command, List.of(), (name, request) -> {
            action.accept(name, request.actor());
            return Json.object().put("handler", name).put("accepted", command);
        });
    }

    private JsonNode ask(String name, boolean givesUp, Request request) {
        String group = request.text("group");
        if ((group == null) != request.flag("all")) {
            throw OperationException.invalid(
                    "Give either 'group', the id of a cause in the handler's inbox, or \"all\": true.");
        }
        return Json.object()
                .put("handler", name)
                .put("count", services.diagnostics().ask(name, givesUp, group, seen(request), request.actor()));
    }

    private static String token(Waiting.Cause cause) {
        Waiting.Counted counted = cause.counted();
        return counted.count() + "_" + counted.receivedBy() + "_" + counted.failedBy() + "_" + cause.id();
    }

    private static Waiting.@Nullable Counted seen(Request request) {
        String token = request.text("token");
        if (token == null) {
            return null;
        }
        Matcher parts = TOKEN.matcher(token);
        if (!parts.matches() || !parts.group(4).equals(request.text("group"))) {
            throw OperationException.invalid("'token' must be that of the cause that 'group' names.");
        }
        return new Waiting.Counted(
                Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)), Long.parseLong(parts.group(3)));
    }

    private static JsonNode inbox(Waiting waiting, Values values) {
        return Json.items(
                        waiting.causes(),
                        cause -> Json.object()
                                .put("id", cause.id())
                                .put("count", cause.counted().count())
                                .put("token", token(cause))
                                .put("givenUp", cause.givenUp())
                                .put("held", cause.held())
                                .put("since", Json.text(cause.since()))
                                .put("nextTry", Json.text(cause.nextTry()))
                                .set("example", message(cause.example(), values)))
                .put("untried", waiting.untried())
                .put("heldKeys", waiting.heldKeys());
    }

    /** Nothing tells which keys Kafka holds unread, so it says how many records that is, and what those wait for. */
    private JsonNode waiting(String name, Request request) {
        byte[] key = request.bytes("key");
        if (key == null) {
            throw OperationException.invalid("Give the key as 'key' (text) or 'keyBase64'.");
        }
        Values values = permissions.valuesFor(request);
        HandlerReport report = services.handlers().show(name);
        Long lag = report.lag();
        return Json.items(
                        services.handlers().waitingFor(name, key),
                        wait -> Json.object()
                                .put("reason", wait.reason().name())
                                .put("deadLetterId", Json.text(wait.deadLetterId()))
                                .put("behind", wait.behind())
                                .set("head", message(wait.head(), values)))
                .put(
                        "deadLetters",
                        services.deadLetters()
                                .count(DeadLetterFilter.ANY.withHandler(name).withKey(key))
                                .total())
                .put("unread", lag == null ? null : Long.valueOf(lag - report.inbox()))
                .set("handler", report(report, values));
    }

    private static JsonNode overview(Overview overview) {
        ObjectNode entries = Json.object();
        overview.handlers().forEach((name, entry) -> entries.set(name, entry(entry)));
        DeadLetterCounts counts = overview.deadLetters();
        return counts == null
                ? Json.object()
                        .putNull("total")
                        .set("handlers", entries)
                        .put("deadLettersUnavailable", overview.deadLettersUnavailable())
                : Json.object()
                        .put("total", counts.total())
                        .set("handlers", entries)
                        .set("byTopic", Json.counts(counts.byTopic()))
                        .set("byExceptionType", Json.counts(counts.byExceptionType()));
    }

    private static JsonNode entry(Overview.Entry entry) {
        Status status = entry.status();
        return Json.object()
                .put("deadLetters", entry.deadLetters())
                .put("inbox", entry.inbox())
                .put("state", status == null ? "ABSENT" : status.state().name())
                .put("reason", status == null ? "This application has no such handler" : status.reason())
                .put("oldestWaiting", Json.text(entry.oldestWaiting()))
                .put("orphans", entry.orphans());
    }

    private JsonNode report(HandlerReport report, Values values) {
        Failure cause = services.diagnostics().cause(report.info().name());
        HandlerReport.Pause pause = report.pause();
        WaitingMessage oldest = report.oldestWaiting();
        return Json.object()
                .put("name", report.info().name())
                .put("consumerGroup", report.info().group())
                .set("topics", Json.texts(report.info().topics()))
                .put("topicPattern", Json.text(report.info().topicPattern()))
                .put("state", report.status().state().name())
                .put("reason", report.status().reason())
                .set("cause", cause == null ? null : values.failure(cause))
                .set(
                        "pause",
                        pause == null
                                ? null
                                : Json.object().put("actor", pause.actor()).put("at", Json.text(pause.at())))
                .put("suspended", report.suspended())
                .put("deadLetters", report.deadLetters())
                .put("inbox", report.inbox())
                .put("lag", report.lag())
                .set("oldestWaiting", oldest == null ? null : message(oldest, values));
    }

    private static JsonNode message(WaitingMessage message, Values values) {
        Failure failure = message.lastFailure();
        return Json.object()
                .put("topic", message.topic())
                .put("partition", message.partition())
                .put("offset", message.offset())
                .put("receivedAt", Json.text(message.receivedAt()))
                .put("dueAt", Json.text(message.dueAt()))
                .put("attempts", message.attempts())
                .set("lastFailure", failure == null ? null : values.failure(failure));
    }
}
