package io.messagingfailure.internal.endpoint;

import static io.messagingfailure.deadletter.OperationException.invalid;

import io.messagingfailure.deadletter.ActionResult;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Selection;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The paths that replay, edit and discard dead letters. */
record RepairRoutes(Services services, Permissions permissions) {

    @FunctionalInterface
    private interface Verb {
        ActionResult apply(DeadLetters deadLetters, Selection selection, String actor);
    }

    void addTo(Routes routes) {
        addAction(
                routes,
                "replay",
                DeadLetters::replay,
                List.of("dryRun", "dryRunToken", "requestId", "includeOvertaken", "perSecond", "keepGoing"));
        addAction(routes, "discard", DeadLetters::discard, List.of("dryRun", "dryRunToken", "requestId"));
        routes.post(
                "{id}/edit",
                List.of("value", "valueBase64", "tombstone", "includeOvertaken", "edits", "requestId"),
                (id, request) -> result(deadLetters(request)
                        .editAndReplay(
                                withFlags(Selection.of(Request.id(id)), request), newValue(request), request.actor())));
    }

    private DeadLetters deadLetters(Request request) {
        return services.deadLetters(request, permissions.valuesFor(request));
    }

    private void addAction(Routes routes, String name, Verb action, List<String> flags) {
        BiFunction<Selection, Request, JsonNode> run = (selection, request) ->
                result(action.apply(deadLetters(request), withFlags(selection, request), request.actor()));
        routes.post(
                name,
                Stream.concat(Filters.and("ids", "all", "limit").stream(), flags.stream())
                        .toList(),
                (none, request) -> run.apply(
                        Filters.selection(request)
                                .withLimit(request.number("limit", 1, Long.MAX_VALUE, Long.MAX_VALUE)),
                        request));
        routes.post("{id}/" + name, flags, (id, request) -> run.apply(Selection.of(Request.id(id)), request));
    }

    private static Selection withFlags(Selection selection, Request request) {
        Selection scope = request.flag("includeOvertaken") ? selection.includeOvertaken() : selection;
        scope = request.flag("keepGoing") ? scope.keepGoing() : scope;
        int perSecond = (int) request.number("perSecond", 1, 1_000_000, 0);
        scope = perSecond == 0 ? scope : scope.withRate(perSecond);
        String token = request.text("dryRunToken");
        scope = token == null ? scope : scope.countedBy(token);
        return request.flag("dryRun") ? scope.asDryRun() : scope;
    }

    private static byte @Nullable [] newValue(Request request) {
        byte[] value = request.bytes("value");
        if ((value == null) != request.flag("tombstone")) {
            throw invalid("Give exactly one of 'value' (text), 'valueBase64' and \"tombstone\": true.");
        }
        return value;
    }

    private static JsonNode result(ActionResult result) {
        return Json.object()
                .put("actionId", Json.text(result.actionId()))
                .put("dryRun", result.dryRun())
                .put("dryRunToken", result.dryRunToken())
                .put("count", result.count())
                .set(
                        "skipped",
                        Json.array(
                                result.skipped(),
                                skipped -> Json.object()
                                        .put("count", skipped.count())
                                        .put("reason", skipped.reason())))
                .put("overtaken", result.overtaken())
                .put("note", result.note());
    }
}
