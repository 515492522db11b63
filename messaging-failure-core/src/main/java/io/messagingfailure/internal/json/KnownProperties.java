package io.messagingfailure.internal.json;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The names that a payload's class reads. Jackson skips every other name, so it would read an object of quite another
 * shape as one whose fields are all null.
 */
record KnownProperties(Class<?> type, Set<String> names) {

    /** Gives a watch for each payload. Null if the type is not read by fixed sets of names at a fixed depth. */
    static @Nullable Supplier<PropertyWatch> watches(JsonType payload) {
        JsonType type = payload;
        int depth = 1;
        // A class can be a list of itself.
        Set<JsonType> seen = new HashSet<>();
        for (JsonType content = type.content(); content != null && seen.add(type); content = type.content()) {
            if (!type.hasFixedForm()) {
                return null;
            }
            depth += type.isContainer() ? 1 : 0;
            type = content;
        }
        if (type.mayReadAnyShape()) {
            return null;
        }
        int objectDepth = depth;
        JsonType.Subtypes subtypes = type.subtypes();
        if (subtypes != null) {
            // Without an inclusion, Jackson deduces the subtype from properties that fit.
            return subtypes.inclusion() == null ? null : new SubtypeProperties(subtypes, depth)::watch;
        }
        KnownProperties known = of(type, null);
        return known == null ? null : () -> known.new Watch(objectDepth);
    }

    /** Null if the class reads no name but that of its type id, or may read any. */
    static @Nullable KnownProperties of(JsonType type, @Nullable String idProperty) {
        Set<String> names = type.names();
        if (names != null && idProperty != null) {
            names.remove(idProperty);
        }
        return names == null || names.isEmpty() ? null : new KnownProperties(type.raw(), names);
    }

    /** Looks at the names until one is known. That is usually the first. */
    private final class Watch extends PropertyWatch {

        private boolean sawName;
        private boolean sawKnownName;

        Watch(int depth) {
            super(depth);
        }

        @Override
        @Nullable
        KnownProperties unmatched() {
            return sawName && !sawKnownName ? KnownProperties.this : null;
        }

        @Override
        <X extends Exception> void look(Tokens<X> tokens) throws X {
            if (!sawKnownName && tokens.token() == Tokens.Token.NAME && tokens.level() == depth) {
                sawName = true;
                sawKnownName = names.contains(tokens.text());
            }
        }
    }
}
