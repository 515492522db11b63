package io.messagingfailure.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.MimeType;

/** Joins the console's files into one page, whose policy lets it run its own script and style and nothing else. */
final class ConsolePage {

    private static final List<String> SCRIPTS = List.of(
            "dom.js",
            "api.js",
            "state.js",
            "values.js",
            "filters.js",
            "chart.js",
            "dialogs.js",
            "activity.js",
            "actions.js",
            "letters.js",
            "detail.js",
            "edit.js",
            "handlers.js",
            "waiting.js",
            "outbox.js",
            "main.js");

    private final String policy;
    private final byte[] html;

    ConsolePage() {
        String style = read("console.css");
        String script = SCRIPTS.stream().map(ConsolePage::read).collect(Collectors.joining("\n"));
        policy = "default-src 'none'; script-src " + hash(script) + "; style-src " + hash(style)
                + "; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
                + "; require-trusted-types-for 'script'";
        html = read("console.html")
                .replace("{{policy}}", policy)
                .replace("{{style}}", style)
                .replace("{{script}}", script)
                .getBytes(UTF_8);
    }

    WebEndpointResponse<byte[]> serve(Exchange exchange) {
        // The page carries the policy too, but frame-ancestors works only in a header.
        exchange.setHeader("Content-Security-Policy", policy + "; frame-ancestors 'none'");
        return new WebEndpointResponse<>(html, new MimeType("text", "html", UTF_8));
    }

    private static String read(String name) {
        try {
            // A browser hashes the text after it has turned CRLF into LF.
            return new ClassPathResource("console/" + name, ConsolePage.class)
                    .getContentAsString(UTF_8)
                    .replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String hash(String text) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
            return "'sha256-" + Base64.getEncoder().encodeToString(digest) + "'";
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
