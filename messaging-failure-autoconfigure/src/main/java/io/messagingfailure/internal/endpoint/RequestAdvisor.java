package io.messagingfailure.internal.endpoint;

import static java.util.Objects.requireNonNull;

import java.security.Principal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.InvocationContext;
import org.springframework.boot.actuate.endpoint.OperationArgumentResolver;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;

/**
 * Hands the {@link DeadLettersEndpoint} all the parameters of a request. Boot drops those that an operation does not
 * declare, so a misspelt filter would otherwise widen a replay or a discard.
 */
public final class RequestAdvisor implements OperationInvokerAdvisor {

    /** The endpoint's selector, and the parameters that Spring Security adds for itself. */
    private static final Set<String> NOT_THE_CALLERS = Set.of("route", "_csrf", "continue");

    private static final String ANONYMOUS = "org.springframework.security.authentication.AnonymousAuthenticationToken";

    @Override
    public OperationInvoker apply(
            EndpointId id, OperationType type, OperationParameters parameters, OperationInvoker invoker) {
        if (parameters.stream().noneMatch(parameter -> parameter.getType() == Request.Call.class)) {
            return invoker;
        }
        return context -> {
            SecurityContext security = requireNonNull(context.resolveArgument(SecurityContext.class));
            Map<String, Object> given = new LinkedHashMap<>(context.getArguments());
            given.keySet().removeAll(NOT_THE_CALLERS);
            Request.Call call = new Request.Call(given, isAnonymous(security) ? SecurityContext.NONE : security);
            return invoker.invoke(new InvocationContext(
                    security, context.getArguments(), OperationArgumentResolver.of(Request.Call.class, () -> call)));
        };
    }

    /** On WebFlux, Boot passes Spring Security's stand-in for nobody on as a principal, which would see values. */
    private static boolean isAnonymous(SecurityContext security) {
        Principal principal = security.getPrincipal();
        return principal != null && principal.getClass().getName().equals(ANONYMOUS);
    }
}
