package io.messagingfailure.internal.endpoint;

import io.messagingfailure.deadletter.OperationException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.util.MimeTypeUtils;

/** The paths under the endpoint. Boot maps an operation by its number of segments alone, so it cannot tell them apart. */
final class Routes {

    enum Method {
        GET,
        POST
    }

    /** Answers a request. {@code variable} is the path's {@code {id}} or {@code {name}}, or empty if it has neither. */
    @FunctionalInterface
    interface Action<T> {
        T run(String variable, Request request);
    }

    private record Route(
            Method method, String pattern, List<String> parameters, Action<WebEndpointResponse<byte[]>> action) {

        /** The variable, or null if the path is not this route's. */
        @Nullable
        String match(List<String> path) {
            String[] segments = pattern.isEmpty() ? new String[0] : pattern.split("/", -1);
            if (segments.length != path.size()) {
                return null;
            }
            String variable = "";
            for (int i = 0; i < segments.length; i++) {
                String given = path.get(i);
                if (segments[i].equals("{name}") || (segments[i].equals("{id}") && given.matches("-?\\d+"))) {
                    variable = given;
                } else if (!segments[i].equals(given)) {
                    return null;
                }
            }
            return variable;
        }
    }

    private final List<Route> routes = new ArrayList<>();

    void get(String pattern, List<String> parameters, Action<JsonNode> action) {
        addJson(Method.GET, pattern, parameters, action);
    }

    void post(String pattern, List<String> parameters, Action<JsonNode> action) {
        addJson(Method.POST, pattern, parameters, action);
    }

    /** A path whose answer is not one JSON object. */
    void file(String pattern, List<String> parameters, Function<Request, WebEndpointResponse<byte[]>> file) {
        routes.add(new Route(Method.GET, pattern, parameters, (none, request) -> file.apply(request)));
    }

    private void addJson(Method method, String pattern, List<String> parameters, Action<JsonNode> action) {
        routes.add(new Route(
                method,
                pattern,
                parameters,
                (variable, request) -> json(200, Json.bytes(action.run(variable, request)))));
    }

    WebEndpointResponse<byte[]> answer(Method method, List<String> path, Request request) {
        request.exchange().setHeader("Cache-Control", "no-store");
        request.exchange().setHeader("X-Content-Type-Options", "nosniff");
        try {
            for (Route route : routes) {
                String variable = route.method() == method ? route.match(path) : null;
                if (variable != null) {
                    request.allowOnly(route.parameters());
                    if (method == Method.POST) {
                        request.requireQueryAndBodyToAgree();
                    }
                    return route.action().run(variable, request);
                }
            }
            throw OperationException.notFound("There is no " + method + " /" + String.join("/", path)
                    + ". An {id} is a whole number, and the paths are: "
                    + routes.stream()
                            .map(route -> route.method() + " /" + route.pattern())
                            .collect(Collectors.joining(", "))
                    + ".");
        } catch (OperationException e) {
            int status = switch (e.reason()) {
                case INVALID -> 400;
                case NOT_FOUND -> 404;
                case CONFLICT -> 409;
                case UNAVAILABLE -> 503;
            };
            return json(status, Json.refusal(status, e.getMessage()));
        }
    }

    private static WebEndpointResponse<byte[]> json(int status, byte[] body) {
        return new WebEndpointResponse<>(body, status, MimeTypeUtils.APPLICATION_JSON);
    }
}
