package io.messagingfailure.internal.endpoint;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.security.web.server.csrf.CsrfToken;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** The {@link Exchange} of a WebFlux request, for a thread that may block. Spring Security is optional. */
record ReactiveExchange(ServerWebExchange exchange) implements Exchange {

    private static final String CSRF_ATTRIBUTE = "org.springframework.security.web.server.csrf.CsrfToken";

    @Override
    public Map<String, List<@Nullable String>> query() {
        Map<String, List<@Nullable String>> query = new HashMap<>();
        exchange.getRequest().getQueryParams().forEach((name, values) -> query.put(name, new ArrayList<>(values)));
        return query;
    }

    @Override
    public String path() {
        return exchange.getRequest().getPath().value();
    }

    @Override
    public @Nullable String requestHeader(String name) {
        return exchange.getRequest().getHeaders().getFirst(name);
    }

    @Override
    public void setHeader(String name, String value) {
        exchange.getResponse().getHeaders().set(name, value);
    }

    /** The token is made and stored only once somebody asks for it. */
    @Override
    public @Nullable Csrf csrf() {
        return exchange.getAttributes().get(CSRF_ATTRIBUTE) instanceof Mono<?> deferred
                        && deferred.block() instanceof CsrfToken token
                ? new Csrf(token.getHeaderName(), token.getToken())
                : null;
    }
}
