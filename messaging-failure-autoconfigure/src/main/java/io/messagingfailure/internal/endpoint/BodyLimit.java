package io.messagingfailure.internal.endpoint;

import io.messagingfailure.deadletter.DeadLetters;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Objects;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;

/** Refuses a write that is too large, before Boot reads all of it into memory. */
public final class BodyLimit implements Filter {

    private static final int MB = 1 << 20;

    /** Room for a value of 8 MB in base64. */
    private static final int EDIT_MB = 12;

    private static final int OTHER_MB = 1;

    /** Most clients read no answer until they have sent everything, so this much more is read and dropped. */
    private static final int DRAINED_MB = 256;

    private final ObjectProvider<PathMappedEndpoints> endpoints;

    public BodyLimit(ObjectProvider<PathMappedEndpoints> endpoints) {
        this.endpoints = endpoints;
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        String path =
                request instanceof HttpServletRequest http && http.getMethod().equals("POST")
                        ? Objects.requireNonNullElse(http.getPathInfo(), http.getServletPath())
                        : "";
        if (path.isEmpty()
                || DeadLettersEndpoint.rootIn(endpoints)
                        .filter(path::startsWith)
                        .isEmpty()) {
            chain.doFilter(request, response);
            return;
        }
        int limit = path.endsWith("/edit") ? EDIT_MB : OTHER_MB;
        long length = request.getContentLengthLong();
        byte[] read = length < 0 ? request.getInputStream().readNBytes(limit * MB + 1) : null;
        if ((read == null ? length : read.length) > (long) limit * MB) {
            refuse(request, (HttpServletResponse) response, limit);
        } else {
            chain.doFilter(read == null ? request : new Buffered((HttpServletRequest) request, read), response);
        }
    }

    private static void refuse(ServletRequest request, HttpServletResponse response, int limit) throws IOException {
        byte[] dropped = new byte[MB];
        int left = DRAINED_MB;
        while (left > 0 && request.getInputStream().readNBytes(dropped, 0, MB) == MB) {
            left--;
        }
        response.setStatus(HttpServletResponse.SC_REQUEST_ENTITY_TOO_LARGE);
        response.setContentType("application/json");
        response.getOutputStream()
                .write(Json.refusal(
                        HttpServletResponse.SC_REQUEST_ENTITY_TOO_LARGE,
                        "The body is larger than the limit of " + limit + " MB."
                                + (limit == EDIT_MB
                                        ? ""
                                        : " Give at most " + DeadLetters.MAX_SIZE + " ids, or a filter.")));
    }

    /** A request whose body had to be read to learn its length. */
    private static final class Buffered extends HttpServletRequestWrapper {
        private final ByteArrayInputStream body;

        Buffered(HttpServletRequest request, byte[] body) {
            super(request);
            this.body = new ByteArrayInputStream(body);
        }

        @Override
        public ServletInputStream getInputStream() {
            return new ServletInputStream() {
                @Override
                public int read() {
                    return body.read();
                }

                @Override
                public int read(byte[] into, int offset, int length) {
                    return body.read(into, offset, length);
                }

                @Override
                public boolean isFinished() {
                    return body.available() == 0;
                }

                @Override
                public boolean isReady() {
                    return true;
                }

                @Override
                public void setReadListener(ReadListener listener) {
                    throw new IllegalStateException("The endpoint reads no body asynchronously");
                }
            };
        }
    }
}
