package io.messagingfailure.internal.endpoint;

import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.engine.control.Handlers;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.util.MimeTypeUtils;

/**
 * Serves {@link DeadLetters}, {@link Handlers} and the console under one endpoint id, so that one exposure and one
 * access setting cover them all. It is read-only by default, and needs a {@link RequestAdvisor} bean beside it.
 * Its operations are for servlets; on WebFlux those of the {@link ReactiveDeadLettersExtension} replace them.
 */
@WebEndpoint(id = "deadletters", defaultAccess = Access.READ_ONLY)
public class DeadLettersEndpoint {

    static final EndpointId ID = EndpointId.of("deadletters");

    private final Routes routes = new Routes();

    /**
     * Creates the endpoint.
     *
     * @param showValues when payloads, keys, headers and exception messages are shown
     * @param roles who sees them under {@link Show#WHEN_AUTHORIZED}; if empty, anyone who is authenticated
     */
    public DeadLettersEndpoint(Services services, EndpointAccessResolver access, Show showValues, Set<String> roles) {
        Permissions permissions = new Permissions(
                access.accessFor(ID, Access.READ_ONLY) == Access.UNRESTRICTED, showValues, Set.copyOf(roles));
        new ConsoleRoutes(permissions).addTo(routes);
        new QueryRoutes(services, permissions).addTo(routes);
        new RepairRoutes(services, permissions).addTo(routes);
        new AuditRoutes(services.deadLetters(), services.repairs()).addTo(routes);
        new ExportRoutes(services, permissions).addTo(routes);
        new HandlerRoutes(services, permissions).addTo(routes);
        new OutboxRoutes(services.outbox(), permissions).addTo(routes);
    }

    /** How the paths under the endpoint begin, if it is served. */
    static Optional<String> rootIn(ObjectProvider<PathMappedEndpoints> endpoints) {
        return endpoints.stream().findFirst().map(all -> all.getPath(ID)).map(path -> path + "/");
    }

    Routes routes() {
        return routes;
    }

    @ReadOperation
    WebEndpointResponse<byte[]> overview(Request.Call call) {
        return routes.answer(Routes.Method.GET, List.of(), new Request(call, new ServletExchange()));
    }

    @ReadOperation(produces = MimeTypeUtils.ALL_VALUE)
    WebEndpointResponse<byte[]> read(
            @Selector(match = Selector.Match.ALL_REMAINING) String[] route, Request.Call call) {
        return routes.answer(Routes.Method.GET, List.of(route), new Request(call, new ServletExchange()));
    }

    /**
     * Every write. Because it has a parameter that is no selector, Boot accepts only a JSON content type for it, which
     * no form and no cross-origin request without a preflight can have.
     */
    @WriteOperation
    WebEndpointResponse<byte[]> write(
            @Selector(match = Selector.Match.ALL_REMAINING) String[] route, Request.Call call) {
        return routes.answer(Routes.Method.POST, List.of(route), new Request(call, new ServletExchange()));
    }
}
