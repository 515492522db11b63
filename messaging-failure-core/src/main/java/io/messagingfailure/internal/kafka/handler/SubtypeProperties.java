package io.messagingfailure.internal.kafka.handler;

import com.fasterxml.jackson.annotation.JsonTypeInfo.As;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.TypeDeserializer;

/** The {@link KnownProperties} of a payload whose class a type id names. The id is not a property that fits. */
final class SubtypeProperties {

    /** Producers choose the ids, and with a default class any id is valid. */
    private static final int MAX_CACHED_IDS = 1_000;

    private final TypeDeserializer subtypes;
    private final JsonMapper mapper;
    private final int idDepth;
    private final boolean ignoresCase;

    /** Null if the id is in a wrapper around the object. */
    private final @Nullable String idProperty;

    private final Map<Optional<String>, Optional<KnownProperties>> byId = new ConcurrentHashMap<>();

    SubtypeProperties(TypeDeserializer subtypes, int idDepth, JsonMapper mapper) {
        As inclusion = subtypes.getTypeInclusion();
        this.subtypes = subtypes;
        this.mapper = mapper;
        this.idDepth = idDepth;
        this.ignoresCase = mapper.isEnabled(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES);
        this.idProperty =
                inclusion == As.WRAPPER_OBJECT || inclusion == As.WRAPPER_ARRAY ? null : subtypes.getPropertyName();
    }

    PropertyWatch watch(JsonParser parser) {
        return new Watch(parser);
    }

    private Optional<KnownProperties> known(@Nullable String id) {
        Optional<String> key = Optional.ofNullable(id);
        return byId.size() < MAX_CACHED_IDS || byId.containsKey(key)
                ? byId.computeIfAbsent(key, absent -> Optional.ofNullable(find(id)))
                : Optional.ofNullable(find(id));
    }

    private @Nullable KnownProperties find(@Nullable String id) {
        DeserializationContext context = mapper._deserializationContext();
        try {
            JavaType type = id == null ? null : subtypes.getTypeIdResolver().typeFromId(context, id);
            if (type == null && subtypes.getDefaultImpl() != null) {
                type = context.constructType(subtypes.getDefaultImpl());
            }
            return type == null ? null : KnownProperties.of(type, context, idProperty);
        } catch (DatabindException e) {
            // What becomes of an id that names no class is for Jackson to say.
            return null;
        }
    }

    /** The id may come last, so an object's names are judged at its end. */
    private final class Watch extends PropertyWatch {

        private final List<String> names = new ArrayList<>();
        private @Nullable String id;
        private boolean idIsNext;
        private boolean fits;
        private @Nullable KnownProperties unmatched;

        Watch(JsonParser parser) {
            super(parser, idProperty == null ? idDepth + 1 : idDepth);
        }

        @Override
        @Nullable
        KnownProperties unmatched() {
            return fits ? null : unmatched;
        }

        @Override
        void look() {
            JsonToken token = delegate.currentToken();
            if (fits || token == null) {
                return;
            }
            boolean isId = idIsNext;
            idIsNext = false;
            if (token == JsonToken.END_OBJECT && level() == depth - 1) {
                judge();
            } else if (token == JsonToken.PROPERTY_NAME && level() == depth) {
                String name = delegate.currentName();
                idIsNext = ignoresCase ? name.equalsIgnoreCase(idProperty) : name.equals(idProperty);
                if (!idIsNext) {
                    names.add(name);
                }
            } else if ((isId || (idProperty == null && level() == idDepth))
                    && (token.isScalarValue() || token == JsonToken.PROPERTY_NAME)) {
                id = delegate.getString();
            }
        }

        private void judge() {
            KnownProperties known = names.isEmpty() ? null : known(id).orElse(null);
            if (known != null) {
                fits = names.stream().anyMatch(known.names()::contains);
                unmatched = known;
            }
            names.clear();
            id = null;
        }
    }
}
