package io.messagingfailure.internal.endpoint;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.ReplayProgress;
import io.messagingfailure.internal.operations.Action;
import io.messagingfailure.internal.operations.Repairs;
import java.util.List;

/** The paths that show what operators have done and what has come of it, and cancel a replay. */
record AuditRoutes(DeadLetters deadLetters, Repairs repairs) {

    void addTo(Routes routes) {
        routes.get(
                "audit",
                List.of("size", "after", "requestId"),
                (none, request) -> Json.page(
                        repairs.actions(
                                request.requestId(), request.text("after"), request.pageSize(QueryRoutes.PAGE_SIZE)),
                        AuditRoutes::entry));
        routes.get("replays/{id}", List.of(), (id, request) -> replay(Request.id(id)));
        routes.post("replays/{id}/cancel", List.of(), (id, request) -> {
            deadLetters.cancel(Request.id(id), request.actor());
            return replay(Request.id(id));
        });
    }

    private JsonNode replay(long actionId) {
        Action action = repairs.replay(actionId);
        ReplayProgress progress = requireNonNull(action.progress());
        return progress(action, progress)
                .set("waitsFor", Json.texts(progress.finished() ? List.of() : repairs.obstacles(actionId)));
    }

    private static JsonNode entry(Action action) {
        AuditEntry entry = action.entry();
        ReplayProgress progress = action.progress();
        return Json.object()
                .put("actionId", Json.text(entry.id()))
                .put("at", Json.text(entry.at()))
                .put("actor", entry.actor())
                .put("action", entry.action().name())
                .put("target", entry.target())
                .put("count", entry.count())
                .put("stage", action.stage().name())
                .set("progress", progress == null ? null : progress(action, progress));
    }

    private static ObjectNode progress(Action action, ReplayProgress progress) {
        return Json.object()
                .put("actionId", Json.text(progress.actionId()))
                .put("finished", progress.finished())
                .put("total", progress.total())
                .put("queued", progress.queued())
                .put("retrying", progress.retrying())
                .put("succeeded", progress.succeeded())
                .put("failedAgain", progress.failedAgain())
                .put("cancelled", progress.cancelled())
                .put("overtaken", progress.overtaken())
                .put("perSecond", action.perSecond() == 0 ? null : Integer.valueOf(action.perSecond()))
                .put(
                        "stopped",
                        action.stopped() == null && action.stage() == Action.Stage.INTERRUPTED
                                ? action.stage().name()
                                : Json.text(action.stopped()))
                .put("failedWith", action.failedWith());
    }
}
