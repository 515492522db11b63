package io.messagingfailure.kafka.handler;

import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.sym.PropertyNameMatcher;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;

/**
 * The names that a payload's class reads. Jackson skips every other name, so it would read an object of quite another
 * shape as one whose fields are all null.
 *
 * @param depth how deep the class's objects lie: 1, or more if the payload is a list or a map of them
 */
record KnownProperties(Class<?> type, int depth, Set<String> names) {

    /** Null if the type is not read by a fixed set of names at a fixed depth, or if a type id shows that an object is meant for it. */
    static @Nullable KnownProperties of(JavaType payload, DeserializationContext context) {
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
        if (context.getConfig().useRootWrapping()
                || context.getConfig().getProblemHandlers() != null
                || !(Types.deserializer(type, context) instanceof BeanDeserializerBase bean)
                || context.findTypeDeserializer(type) != null
                || bean.hasAnySetter()
                || bean.getValueInstantiator().canCreateUsingDelegate()) {
            return null;
        }
        Set<String> names = bean.isCaseInsensitive() ? new TreeSet<>(String.CASE_INSENSITIVE_ORDER) : new HashSet<>();
        bean.collectAllPropertyNamesTo(names);
        bean.properties()
                .forEachRemaining(property ->
                        property.findAliases(context.getConfig()).forEach(alias -> names.add(alias.getSimpleName())));
        return names.isEmpty() ? null : new KnownProperties(type.getRawClass(), depth, names);
    }

    /** Reads a payload, unless it has properties and none of them is known. */
    @Nullable
    Object read(ObjectReader reader, JsonParser parser, Part part) {
        Watch watch = new Watch(parser);
        Object result;
        try {
            result = reader.readValue(watch);
        } catch (DatabindException e) {
            // The constructor may have refused the missing values, which would hide why they are missing.
            boolean objectIsOver = parser.hasToken(JsonToken.END_OBJECT)
                    && parser.streamReadContext().getNestingDepth() < depth;
            throw objectIsOver && watch.sawOnlyUnknownNames() ? new UndecodableRecordException(misfit(part), e) : e;
        }
        if (watch.sawOnlyUnknownNames()) {
            throw new UndecodableRecordException(misfit(part));
        }
        return result;
    }

    private String misfit(Part part) {
        return "The %s is a JSON object of which no property fits %s, which reads %s. Check for an envelope around the data, another naming of properties, or another type of message."
                .formatted(part, type.getName(), new TreeSet<>(names));
    }

    /** Looks at the names as Jackson reads them, until one is known. That is usually the first. */
    private final class Watch extends JsonParserDelegate {

        private boolean sawName;
        private boolean sawKnownName;

        Watch(JsonParser parser) {
            super(parser);
        }

        boolean sawOnlyUnknownNames() {
            return sawName && !sawKnownName;
        }

        private void look() {
            if (!sawKnownName
                    && delegate.hasToken(JsonToken.PROPERTY_NAME)
                    && delegate.streamReadContext().getNestingDepth() == depth) {
                sawName = true;
                sawKnownName = names.contains(delegate.currentName());
            }
        }

        @Override
        public @Nullable JsonToken nextToken() {
            JsonToken token = delegate.nextToken();
            look();
            return token;
        }

        @Override
        public @Nullable String nextName() {
            String name = delegate.nextName();
            look();
            return name;
        }

        @Override
        public int nextNameMatch(PropertyNameMatcher matcher) {
            int match = delegate.nextNameMatch(matcher);
            look();
            return match;
        }
    }
}
