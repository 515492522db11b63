package io.messagingfailure.internal.endpoint;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A JSON object, whose fields keep the order in which they were put. */
final class ObjectNode implements JsonNode {

    private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();

    ObjectNode put(String name, @Nullable String value) {
        return with(name, value);
    }

    ObjectNode put(String name, @Nullable Number value) {
        return with(name, value);
    }

    ObjectNode put(String name, @Nullable Boolean value) {
        return with(name, value);
    }

    ObjectNode putNull(String name) {
        return with(name, null);
    }

    ObjectNode set(String name, @Nullable JsonNode value) {
        return with(name, value == null ? null : value.plain());
    }

    ObjectNode setAll(ObjectNode other) {
        fields.putAll(other.fields);
        return this;
    }

    private ObjectNode with(String name, @Nullable Object value) {
        fields.put(name, value);
        return this;
    }

    @Override
    public Object plain() {
        return fields;
    }
}
