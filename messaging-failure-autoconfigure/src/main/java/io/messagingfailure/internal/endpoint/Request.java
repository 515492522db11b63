package io.messagingfailure.internal.endpoint;

import static io.messagingfailure.deadletter.OperationException.invalid;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.OperationException;
import java.security.Principal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.util.ClassUtils;

/** Who asks, and the parameters from the query and the body. A malformed parameter is refused, never passed over. */
final class Request {

    private static final int MAX_ACTOR_LENGTH = 255;
    private static final int MAX_QUOTED = 100;

    /** Without this class, as in Boot 3, the query replaces a parameter of the body and leaves no trace of it. */
    private static final boolean BODY_WINS = ClassUtils.isPresent(
            "org.springframework.boot.actuate.endpoint.web.WebOperationInvocationArguments",
            Request.class.getClassLoader());

    private final Map<String, Object> parameters;
    private final SecurityContext security;
    private final Exchange exchange;

    Request(Call call, Exchange exchange) {
        this.parameters = call.parameters();
        this.security = call.security();
        this.exchange = exchange;
    }

    /** The part of a request that Boot hands to an operation. */
    record Call(Map<String, Object> parameters, SecurityContext security) {}

    Exchange exchange() {
        return exchange;
    }

    SecurityContext security() {
        return security;
    }

    /** The principal's name, for the audit trail. */
    String actor() {
        Principal principal = security.getPrincipal();
        String name = principal == null ? null : principal.getName();
        return name == null || name.isBlank()
                ? "anonymous"
                : name.substring(0, Math.min(name.length(), MAX_ACTOR_LENGTH));
    }

    /** Boot lets the body replace a parameter of the query, which shows as a value that is not the query's. */
    void requireQueryAndBodyToAgree() {
        Map<String, List<@Nullable String>> query = exchange.query();
        if (query == null) {
            throw new OperationException(
                    OperationException.Reason.UNAVAILABLE,
                    "A write must be checked against its query, which this web stack does not show. Use Spring MVC or"
                            + " WebFlux, or add a RequestContextFilter.",
                    null);
        }
        if (exchange.path().contains(";")) {
            throw invalid(
                    "What follows a ';' in the path would be ignored. Put parameters after a '?', or in the body.");
        }
        if (!BODY_WINS && hasBody() && query.keySet().stream().anyMatch(parameters::containsKey)) {
            throw invalid("On this version of Spring Boot, a parameter in the query hides one in the body. Give all"
                    + " of them in the query, or all in the body.");
        }
        query.forEach((name, values) -> {
            Object inQuery = values.size() == 1 ? values.get(0) : values;
            if (parameters.containsKey(name) && !Objects.equals(inQuery, parameters.get(name))) {
                throw invalid("'" + name + "' has one value in the query and another in the body. Give it once.");
            }
        });
    }

    /** The two bytes of an empty object do not count. */
    private boolean hasBody() {
        String length = exchange.requestHeader("Content-Length");
        return length == null ? exchange.requestHeader("Transfer-Encoding") != null : !length.matches("[0-2]");
    }

    void allowOnly(List<String> names) {
        for (String name : parameters.keySet()) {
            if (!names.contains(name)) {
                throw invalid("Unknown parameter " + quoted(name) + ". This path takes "
                        + (names.isEmpty() ? "none" : String.join(", ", names)) + ".");
            }
        }
    }

    @Nullable
    String text(String name) {
        if (!parameters.containsKey(name)) {
            return null;
        }
        if (parameters.get(name) instanceof String text) {
            return text;
        }
        throw invalid("'" + name + "' must have exactly one value, which is not null.");
    }

    @Nullable
    String requestId() {
        String id = text("requestId");
        if (id != null && !id.matches("[\\w-]{1,64}")) {
            throw invalid("'requestId' must have 1 to 64 letters, digits, '-' or '_'.");
        }
        return id;
    }

    /** How many entries a page may have. */
    int pageSize(int otherwise) {
        return (int) number("size", 1, DeadLetters.MAX_SIZE, otherwise);
    }

    boolean flag(String name) {
        String text = text(name);
        if (text != null && !text.equals("true") && !text.equals("false")) {
            throw invalid("'" + name + "' must be true or false, not " + quoted(text) + ".");
        }
        return "true".equals(text);
    }

    long number(String name, long min, long max, long otherwise) {
        String text = text(name);
        return text == null ? otherwise : parse("'" + name + "'", text, min, max);
    }

    @Nullable
    Instant time(String name) {
        String text = text(name);
        try {
            return text == null ? null : OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException e) {
            throw invalid("'" + name + "' must be a time such as 2030-01-31T08:00:00Z, not " + quoted(text) + ".");
        }
    }

    /** The bytes given as UTF-8 text under {@code name}, or as base64 under {@code name + "Base64"}. */
    byte @Nullable [] bytes(String name) {
        String text = text(name);
        String base64 = text(name + "Base64");
        if (text != null && base64 != null) {
            throw invalid("Give '" + name + "' or '" + name + "Base64', not both.");
        }
        if (text != null) {
            if (!UTF_8.newEncoder().canEncode(text)) {
                throw invalid("'" + name + "' is not valid Unicode. Use '" + name + "Base64' for binary.");
            }
            return text.getBytes(UTF_8);
        }
        try {
            return base64 == null ? null : Base64.getDecoder().decode(base64);
        } catch (IllegalArgumentException e) {
            throw invalid("'" + name + "Base64' is not valid base64.");
        }
    }

    static long id(String text) {
        return parse("An id", text, 0, Long.MAX_VALUE);
    }

    private static long parse(String subject, String text, long min, long max) {
        long number;
        try {
            number = Long.parseLong(text);
        } catch (NumberFormatException e) {
            number = min - 1;
        }
        if (number < min || number > max) {
            throw invalid(
                    subject + " must be a whole number from " + min + " to " + max + ", not " + quoted(text) + ".");
        }
        return number;
    }

    private static String quoted(String text) {
        return "'" + (text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text) + "'";
    }
}
