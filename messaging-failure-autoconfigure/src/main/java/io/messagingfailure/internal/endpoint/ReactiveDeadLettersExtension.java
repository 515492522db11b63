package io.messagingfailure.internal.endpoint;

import java.util.List;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;
import org.springframework.util.MimeTypeUtils;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Replaces the operations of the {@link DeadLettersEndpoint} on WebFlux, where only one that returns a {@code Mono} can
 * reach its request. It needs a {@link ServerWebExchangeContextFilter} bean beside it.
 */
@EndpointWebExtension(endpoint = DeadLettersEndpoint.class)
public class ReactiveDeadLettersExtension {

    private final Routes routes;

    public ReactiveDeadLettersExtension(DeadLettersEndpoint endpoint) {
        this.routes = endpoint.routes();
    }

    @ReadOperation
    Mono<WebEndpointResponse<byte[]>> overview(Request.Call call) {
        return answer(Routes.Method.GET, List.of(), call);
    }

    @ReadOperation(produces = MimeTypeUtils.ALL_VALUE)
    Mono<WebEndpointResponse<byte[]>> read(
            @Selector(match = Selector.Match.ALL_REMAINING) String[] route, Request.Call call) {
        return answer(Routes.Method.GET, List.of(route), call);
    }

    @WriteOperation
    Mono<WebEndpointResponse<byte[]>> write(
            @Selector(match = Selector.Match.ALL_REMAINING) String[] route, Request.Call call) {
        return answer(Routes.Method.POST, List.of(route), call);
    }

    private Mono<WebEndpointResponse<byte[]>> answer(Routes.Method method, List<String> path, Request.Call call) {
        return Mono.deferContextual(context -> {
            Exchange exchange = new ReactiveExchange(ServerWebExchangeContextFilter.getExchange(context)
                    .orElseThrow(() -> new IllegalStateException(
                            "The deadletters endpoint needs a ServerWebExchangeContextFilter on its requests")));
            // Reactor interrupts a task whose client has gone, which would stop a discard half-way and can close the
            // database's connection. On Spring MVC an action runs to its end too.
            return Mono.fromFuture(
                    Mono.fromCallable(() -> routes.answer(method, path, new Request(call, exchange)))
                            .subscribeOn(Schedulers.boundedElastic())
                            .toFuture(),
                    true);
        });
    }
}
