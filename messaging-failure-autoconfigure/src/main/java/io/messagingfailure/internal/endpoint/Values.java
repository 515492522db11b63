package io.messagingfailure.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.internal.json.JsonLibraries;
import io.messagingfailure.internal.operations.Payloads;
import io.messagingfailure.internal.port.StoredTrace;
import io.messagingfailure.internal.relay.SendError;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Shows or hides what may be confidential. Every payload, key, header, message and stack trace passes through here. */
record Values(boolean shown) {

    private static final String HIDDEN = "******";
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\t\r\n]]");

    ObjectNode bytes(byte @Nullable [] bytes) {
        ObjectNode node = Json.object();
        if (!shown) {
            return node.put("format", "hidden");
        }
        if (bytes == null) {
            return node.put("format", "null");
        }
        String text = readable(bytes);
        return text == null
                ? node.put("format", "binary")
                        .put("size", bytes.length)
                        .put("base64", Base64.getEncoder().encodeToString(bytes))
                : node.put("format", JsonLibraries.isContainer(bytes) ? "json" : "text")
                        .put("size", bytes.length)
                        .put("text", text);
    }

    /** A dead letter's record, also as the handler of its consumer group reads it. */
    ObjectNode record(String group, Envelope envelope, Payloads.Reader reader) {
        Payloads.Reading reading = shown ? reader.read(group, envelope) : null;
        long timestamp = envelope.timestamp();
        return Json.object()
                .put("timestamp", timestamp < 0 ? null : Json.text(Instant.ofEpochMilli(timestamp)))
                .setAll(record(envelope.key(), envelope.value(), envelope.headers()))
                .set(
                        "decoded",
                        reading == null
                                ? null
                                : Json.object()
                                        .put("key", reading.key())
                                        .put("value", reading.value())
                                        .put("problem", reading.problem()));
    }

    ObjectNode record(byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
        ObjectNode node = Json.object().set("key", bytes(key)).set("value", bytes(value));
        return shown
                ? node.set(
                        "headers",
                        Json.array(
                                headers,
                                header ->
                                        Json.object().put("name", header.name()).set("value", bytes(header.value()))))
                : node.putNull("headers");
    }

    ObjectNode error(SendError error) {
        return Json.object()
                .put("at", Json.text(error.at()))
                .put("exceptionType", error.type())
                .put("message", shown ? error.message() : HIDDEN);
    }

    ObjectNode failure(Failure failure) {
        StoredTrace trace = new StoredTrace(failure);
        return Json.object()
                .put("at", Json.text(failure.at()))
                .put("exceptionType", failure.exceptionType())
                .put("rootCauseType", failure.rootCauseType())
                .put("frame", failure.frame())
                .put("message", shown ? failure.message() : HIDDEN)
                .put("chain", trace.summary())
                .put("rootCauseMessage", shown ? trace.rootMessage() : HIDDEN)
                .put("stackTrace", shown ? failure.stackTrace() : trace.withoutMessages());
    }

    private static @Nullable String readable(byte[] bytes) {
        try {
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return CONTROL.matcher(text).find() ? null : text;
        } catch (CharacterCodingException e) {
            return null;
        }
    }
}
