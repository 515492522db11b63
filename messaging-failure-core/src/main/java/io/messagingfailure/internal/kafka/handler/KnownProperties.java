package io.messagingfailure.internal.kafka.handler;

import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.TypeDeserializer;

/**
 * The names that a payload's class reads. Jackson skips every other name, so it would read an object of quite another
 * shape as one whose fields are all null.
 */
record KnownProperties(Class<?> type, Set<String> names) {

    /** Gives a watch for each payload. Null if the type is not read by fixed sets of names at a fixed depth. */
    static @Nullable Function<JsonParser, PropertyWatch> watches(JavaType payload, JsonMapper mapper) {
        DeserializationContext context = mapper._deserializationContext();
        JavaType type = payload;
        int depth = 1;
        // A class can be a list of itself.
        Set<JavaType> seen = new HashSet<>();
        while (type.getContentType() != null && seen.add(type)) {
            ValueDeserializer<?> container = Types.deserializer(type, context);
            if (container == null
                    || !Types.isJacksons(container)
                    || context.isEnabled(DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY)) {
                return null;
            }
            depth += type.isContainerType() ? 1 : 0;
            type = type.getContentType();
        }
        if (context.getConfig().useRootWrapping() || context.getConfig().getProblemHandlers() != null) {
            return null;
        }
        int objectDepth = depth;
        TypeDeserializer subtypes = context.findTypeDeserializer(type);
        if (subtypes != null) {
            // Without an inclusion, Jackson deduces the subtype from properties that fit.
            return subtypes.getTypeInclusion() == null ? null : new SubtypeProperties(subtypes, depth, mapper)::watch;
        }
        KnownProperties known = of(type, context, null);
        return known == null ? null : parser -> known.new Watch(parser, objectDepth);
    }

    /** Null if the class reads no name but that of its type id, or may read any. */
    static @Nullable KnownProperties of(JavaType type, DeserializationContext context, @Nullable String idProperty) {
        if (!(Types.deserializer(type, context) instanceof BeanDeserializerBase bean)
                || bean.hasAnySetter()
                || bean.getValueInstantiator().canCreateUsingDelegate()) {
            return null;
        }
        Set<String> names = bean.isCaseInsensitive() ? new TreeSet<>(String.CASE_INSENSITIVE_ORDER) : new HashSet<>();
        bean.collectAllPropertyNamesTo(names);
        bean.properties()
                .forEachRemaining(property ->
                        property.findAliases(context.getConfig()).forEach(alias -> names.add(alias.getSimpleName())));
        if (idProperty != null) {
            names.remove(idProperty);
        }
        return names.isEmpty() ? null : new KnownProperties(type.getRawClass(), names);
    }

    String misfit(Part part) {
        return "The %s is a JSON object of which no property fits %s, which reads %s. Check for an envelope around the data, another naming of properties, or another type of message."
                .formatted(part, type.getName(), new TreeSet<>(names));
    }

    /** Looks at the names as Jackson reads them, until one is known. That is usually the first. */
    private final class Watch extends PropertyWatch {

        private boolean sawName;
        private boolean sawKnownName;

        Watch(JsonParser parser, int depth) {
            super(parser, depth);
        }

        @Override
        @Nullable
        KnownProperties unmatched() {
            return sawName && !sawKnownName ? KnownProperties.this : null;
        }

        @Override
        void look() {
            if (!sawKnownName && delegate.hasToken(JsonToken.PROPERTY_NAME) && level() == depth) {
                sawName = true;
                sawKnownName = names.contains(delegate.currentName());
            }
        }
    }
}
