package io.messagingfailure.internal.endpoint;

import static io.messagingfailure.deadletter.OperationException.invalid;

import io.messagingfailure.deadletter.ActionResult;
import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.ReplayProgress;
import io.messagingfailure.deadletter.Selection;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The paths that replay, edit and discard dead letters. */
record RepairRoutes(DeadLetters deadLetters) {

    void addTo(Routes routes) {
        addAction(routes, "replay", deadLetters::replay, List.of("dryRun", "dryRunToken", "includeOvertaken"));
        addAction(routes, "discard", deadLetters::discard, List.of("dryRun", "dryRunToken"));
        routes.post(
                "{id}/edit",
                List.of("value", "valueBase64", "tombstone", "includeOvertaken"),
                (id, request) -> result(deadLetters.editAndReplay(
                        withFlags(Selection.of(Request.id(id)), request), newValue(request), request.actor())));
        routes.get("replays/{id}", List.of(), (id, request) -> progress(deadLetters.progress(Request.id(id))));
    }

    private static void addAction(
            Routes routes, String name, BiFunction<Selection, String, ActionResult> action, List<String> flags) {
        BiFunction<Selection, Request, JsonNode> run =
                (selection, request) -> result(action.apply(withFlags(selection, request), request.actor()));
        routes.post(
                name,
                Stream.concat(Filters.and("ids", "all", "limit").stream(), flags.stream())
                        .toList(),
                (none, request) -> run.apply(
                        selection(request).withLimit(request.number("limit", 1, Long.MAX_VALUE, Long.MAX_VALUE)),
                        request));
        routes.post("{id}/" + name, flags, (id, request) -> run.apply(Selection.of(Request.id(id)), request));
    }

    private static Selection withFlags(Selection selection, Request request) {
        Selection scope = request.flag("includeOvertaken") ? selection.includeOvertaken() : selection;
        String token = request.text("dryRunToken");
        scope = token == null ? scope : scope.countedBy(token);
        return request.flag("dryRun") ? scope.asDryRun() : scope;
    }

    private static Selection selection(Request request) {
        String ids = request.text("ids");
        DeadLetterFilter filter = Filters.of(request);
        boolean all = request.flag("all");
        if (Collections.frequency(List.of(ids != null, !filter.isEmpty(), all), true) != 1) {
            throw invalid("Give exactly one of: 'ids', separated by commas; a filter ("
                    + String.join(", ", Filters.and()) + "); or \"all\": true for every dead letter.");
        }
        if (ids != null) {
            return Selection.of(Stream.of(ids.split(",", -1))
                    .map(id -> Request.id(id.strip()))
                    .toList());
        }
        return all ? Selection.all() : Selection.matching(filter);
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

    private static JsonNode progress(ReplayProgress progress) {
        return Json.object()
                .put("actionId", Json.text(progress.actionId()))
                .put("finished", progress.finished())
                .put("total", progress.total())
                .put("queued", progress.queued())
                .put("retrying", progress.retrying())
                .put("succeeded", progress.succeeded())
                .put("failedAgain", progress.failedAgain())
                .put("cancelled", progress.cancelled())
                .put("overtaken", progress.overtaken());
    }
}
