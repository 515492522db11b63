package io.messagingfailure.internal.endpoint;

import java.time.Instant;
import java.util.List;

/** The console's page, and the path that tells it what its user may do. */
record ConsoleRoutes(Permissions permissions) {

    void addTo(Routes routes) {
        ConsolePage page = new ConsolePage();
        routes.file("console", List.of(), request -> page.serve(request.exchange()));
        routes.get("access", List.of(), (none, request) -> access(request));
    }

    private JsonNode access(Request request) {
        Exchange.Csrf csrf = request.exchange().csrf();
        return Json.object()
                .put("actor", request.actor())
                .put("writes", permissions.writes())
                .put("values", permissions.valuesFor(request).shown())
                .put("showValues", permissions.showValues().name())
                .put("now", Json.text(Instant.now()))
                .set(
                        "csrf",
                        csrf == null
                                ? null
                                : Json.object().put("header", csrf.header()).put("token", csrf.token()));
    }
}
