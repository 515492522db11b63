package io.messagingfailure.internal.endpoint;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** WebFlux limits a body by itself. This has its refusal name the limit. */
public final class ReactiveBodyLimit implements WebFilter {

    private static final int TOO_LARGE = 413;

    private final ObjectProvider<PathMappedEndpoints> endpoints;

    public ReactiveBodyLimit(ObjectProvider<PathMappedEndpoints> endpoints) {
        this.endpoints = endpoints;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return chain.filter(exchange)
                .onErrorResume(failure ->
                        NestedExceptionUtils.getMostSpecificCause(failure) instanceof DataBufferLimitException limit
                                        && DeadLettersEndpoint.rootIn(endpoints)
                                                .filter(exchange.getRequest()
                                                        .getPath()
                                                        .pathWithinApplication()
                                                        .value()::startsWith)
                                                .isPresent()
                                ? refuse(exchange.getResponse(), limit)
                                : Mono.error(failure));
    }

    private static Mono<Void> refuse(ServerHttpResponse response, DataBufferLimitException limit) {
        response.setRawStatusCode(TOO_LARGE);
        response.getHeaders().setContentType(MediaType.APPLICATION_JSON);
        return response.writeWith(Mono.just(response.bufferFactory()
                .wrap(Json.refusal(
                        TOO_LARGE,
                        "The body is larger than spring.http.codecs.max-in-memory-size allows. "
                                + limit.getMessage()))));
    }
}
