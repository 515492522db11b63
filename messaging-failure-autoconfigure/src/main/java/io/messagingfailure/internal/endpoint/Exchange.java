package io.messagingfailure.internal.endpoint;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What Boot's operations cannot reach of a request and its response. Each web stack has its own way to it. */
interface Exchange {

    /** A CSRF token, and the header in which to send it. */
    record Csrf(String header, String token) {}

    /** The query's parameters without the body's, or null if the web stack does not tell. */
    @Nullable
    Map<String, List<@Nullable String>> query();

    /** The path as it was sent, or an empty text if the web stack does not tell. */
    String path();

    /** Null if the request has no such header, or the web stack does not tell. */
    @Nullable
    String requestHeader(String name);

    void setHeader(String name, String value);

    /** Null if the request is not under CSRF protection. */
    @Nullable
    Csrf csrf();
}
