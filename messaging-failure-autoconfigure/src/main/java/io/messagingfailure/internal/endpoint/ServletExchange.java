package io.messagingfailure.internal.endpoint;

import jakarta.servlet.http.HttpServletResponse;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.util.ClassUtils;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** The {@link Exchange} of the servlet request on this thread. Spring Security is optional. */
final class ServletExchange implements Exchange {

    private static final boolean SECURITY = ClassUtils.isPresent(
            "org.springframework.security.web.csrf.CsrfToken", ServletExchange.class.getClassLoader());

    private final @Nullable ServletRequestAttributes current =
            RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes servlet ? servlet : null;

    @Override
    public @Nullable Map<String, List<@Nullable String>> query() {
        if (current == null) {
            return null;
        }
        Map<String, List<@Nullable String>> query = new HashMap<>();
        current.getRequest()
                .getParameterMap()
                .forEach((name, values) -> query.put(name, Arrays.<@Nullable String>asList(values)));
        return query;
    }

    @Override
    public String path() {
        return current == null ? "" : current.getRequest().getRequestURI();
    }

    @Override
    public @Nullable String requestHeader(String name) {
        return current == null ? null : current.getRequest().getHeader(name);
    }

    @Override
    public void setHeader(String name, String value) {
        HttpServletResponse response = current == null ? null : current.getResponse();
        if (response != null) {
            response.setHeader(name, value);
        }
    }

    @Override
    public @Nullable Csrf csrf() {
        return SECURITY
                        && current != null
                        && current.getRequest().getAttribute(CsrfToken.class.getName()) instanceof CsrfToken token
                ? new Csrf(token.getHeaderName(), token.getToken())
                : null;
    }
}
