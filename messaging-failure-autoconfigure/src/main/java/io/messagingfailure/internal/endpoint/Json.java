package io.messagingfailure.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.deadletter.Page;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Builds answers field by field, so that the application's mapper cannot change their shape and nothing is shown that
 * was not chosen to be.
 */
final class Json {

    private Json() {}

    static ObjectNode object() {
        return new ObjectNode();
    }

    static <T> JsonNode array(List<T> items, Function<T, JsonNode> view) {
        List<Object> elements = items.stream().map(view).map(JsonNode::plain).toList();
        return () -> elements;
    }

    static JsonNode texts(List<String> texts) {
        return () -> texts;
    }

    static <T> ObjectNode items(List<T> items, Function<T, JsonNode> view) {
        return object().set("items", array(items, view));
    }

    static <T> ObjectNode page(Page<T> page, Function<T, JsonNode> view) {
        return items(page.items(), view).put("next", page.next());
    }

    static byte[] bytes(JsonNode node) {
        return node.toJson().getBytes(UTF_8);
    }

    static byte[] refusal(int status, @Nullable String message) {
        return bytes(object().put("status", status).put("message", message));
    }

    static ObjectNode counts(Map<String, Long> counts) {
        ObjectNode node = object();
        counts.forEach(node::put);
        return node;
    }

    /** For times, and for ids, which JavaScript and jq would round as numbers above 2^53. */
    static @Nullable String text(@Nullable Object value) {
        return value == null ? null : value.toString();
    }
}
