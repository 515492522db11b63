package io.messagingfailure.actuate.endpoint;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.util.ClassUtils;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import tools.jackson.databind.JsonNode;

/**
 * What Boot's operations cannot reach: the query alone, the headers of the response and the CSRF token. The servlet
 * API and Spring Security are optional, so only the nested classes link to them.
 */
final class ServletExchange {

    private static final boolean SERVLET = isPresent("jakarta.servlet.Servlet");
    private static final boolean SECURITY = SERVLET && isPresent("org.springframework.security.web.csrf.CsrfToken");

    private ServletExchange() {}

    static Map<String, String[]> query() {
        return SERVLET ? Query.parameters() : Map.of();
    }

    static void setHeader(String name, String value) {
        if (SERVLET) {
            Response.setHeader(name, value);
        }
    }

    /** The token and its header's name, or null if the request is not under CSRF protection. */
    static @Nullable JsonNode csrfToken() {
        return SECURITY ? Csrf.token() : null;
    }

    private static boolean isPresent(String type) {
        return ClassUtils.isPresent(type, ServletExchange.class.getClassLoader());
    }

    private static final class Query {

        static Map<String, String[]> parameters() {
            return RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
                    ? current.getRequest().getParameterMap()
                    : Map.of();
        }
    }

    private static final class Response {

        static void setHeader(String name, String value) {
            if (RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
                    && current.getResponse() != null) {
                current.getResponse().setHeader(name, value);
            }
        }
    }

    private static final class Csrf {

        static @Nullable JsonNode token() {
            return RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
                            && current.getRequest().getAttribute(CsrfToken.class.getName()) instanceof CsrfToken token
                    ? Json.object().put("header", token.getHeaderName()).put("token", token.getToken())
                    : null;
        }
    }
}
