package io.messagingfailure.internal.json;

import com.fasterxml.jackson.annotation.JsonTypeInfo.As;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The {@link KnownProperties} of a payload whose class a type id names. The id is not a property that fits. */
final class SubtypeProperties {

    /** Producers choose the ids, and with a default class any id is valid. */
    private static final int MAX_CACHED_IDS = 1_000;

    private final JsonType.Subtypes subtypes;
    private final int idDepth;

    /** Null if the id is in a wrapper around the object. */
    private final @Nullable String idProperty;

    private final Map<Optional<String>, Optional<KnownProperties>> byId = new ConcurrentHashMap<>();

    SubtypeProperties(JsonType.Subtypes subtypes, int idDepth) {
        As inclusion = subtypes.inclusion();
        this.subtypes = subtypes;
        this.idDepth = idDepth;
        this.idProperty = inclusion == As.WRAPPER_OBJECT || inclusion == As.WRAPPER_ARRAY ? null : subtypes.property();
    }

    PropertyWatch watch() {
        return new Watch();
    }

    private Optional<KnownProperties> known(@Nullable String id) {
        Optional<String> key = Optional.ofNullable(id);
        return byId.size() < MAX_CACHED_IDS || byId.containsKey(key)
                ? byId.computeIfAbsent(key, absent -> find(id))
                : find(id);
    }

    /** What becomes of an id that names no class is for Jackson to say. */
    private Optional<KnownProperties> find(@Nullable String id) {
        JsonType type = subtypes.byId().apply(id);
        return Optional.ofNullable(type == null ? null : KnownProperties.of(type, idProperty));
    }

    /** The id may come last, so an object's names are judged at its end. */
    private final class Watch extends PropertyWatch {

        private final List<String> names = new ArrayList<>();
        private @Nullable String id;
        private boolean idIsNext;
        private boolean fits;
        private @Nullable KnownProperties unmatched;

        Watch() {
            super(idProperty == null ? idDepth + 1 : idDepth);
        }

        @Override
        @Nullable
        KnownProperties unmatched() {
            return fits ? null : unmatched;
        }

        @Override
        <X extends Exception> void look(Tokens<X> tokens) throws X {
            if (fits) {
                return;
            }
            Tokens.Token token = tokens.token();
            boolean isId = idIsNext;
            idIsNext = false;
            if (token == Tokens.Token.END_OBJECT && tokens.level() == depth - 1) {
                judge();
            } else if (token == Tokens.Token.NAME && tokens.level() == depth) {
                String name = tokens.text();
                idIsNext = subtypes.ignoresCase() ? name.equalsIgnoreCase(idProperty) : name.equals(idProperty);
                if (!idIsNext) {
                    names.add(name);
                }
            } else if ((isId || (idProperty == null && tokens.level() == idDepth)) && token.hasText()) {
                id = tokens.text();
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
