package io.messagingfailure.internal.json;

import java.lang.annotation.Annotation;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotationUtils;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.SettableBeanProperty;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.NamedType;

/** Searches a payload's types for the annotations that moved in Jackson 3, which ignores the old ones without a word. */
final class Jackson3Annotations {

    private static final String OLD_PACKAGE = "com.fasterxml.jackson.databind.annotation.";
    private static final String NEW_PACKAGE = "tools.jackson.databind.annotation.";
    private static final Set<String> ONLY_FOR_WRITING = Set.of("JsonSerialize", "JsonAppend");

    private final JsonMapper mapper;
    private final DeserializationContext context;
    private final DeserializationConfig config;
    private final Set<JavaType> visited = new HashSet<>();

    private Jackson3Annotations(JsonMapper mapper) {
        this.mapper = mapper;
        this.context = mapper._deserializationContext();
        this.config = context.getConfig();
    }

    /** @throws UnsuitableMapperException if {@code payload}, or a type that is read with it, has such an annotation */
    static void refuseIgnored(Jackson3Type payload) {
        new Jackson3Annotations(payload.mapper()).visit(payload.type());
    }

    private void visit(@Nullable JavaType type) {
        if (type == null || !visited.add(type) || hasOwnDeserializer(type)) {
            return;
        }
        AnnotatedClass annotated = context.introspectClassAnnotations(type);
        check(annotated, type.getRawClass().getName());
        visit(type.getKeyType());
        visit(type.getContentType());
        if (new Jackson3Type(type, mapper).deserializer() instanceof BeanDeserializerBase bean) {
            bean.properties().forEachRemaining(property -> visit(type, property));
        }
        if (!type.isJavaLangObject()) {
            visitAll(config.getSubtypeResolver().collectAndResolveSubtypesByClass(config, annotated));
        }
    }

    private void visit(JavaType owner, SettableBeanProperty property) {
        AnnotatedMember member = property.getMember();
        if (property.isIgnorable()) {
            return;
        }
        if (member != null && !hasOwnDeserializer(property.getType())) {
            check(
                    member,
                    "the property " + property.getName() + " of "
                            + owner.getRawClass().getName());
            visitAll(Objects.requireNonNullElse(
                    context.getAnnotationIntrospector().findSubtypes(config, member), List.of()));
        }
        visit(property.getType());
    }

    private void visitAll(Iterable<NamedType> subtypes) {
        subtypes.forEach(subtype -> visit(context.constructType(subtype.getType())));
    }

    private boolean hasOwnDeserializer(JavaType type) {
        ValueDeserializer<?> deserializer = new Jackson3Type(type, mapper).deserializer();
        return deserializer != null
                && !Jackson3Checks.isJacksons(
                        deserializer instanceof DelegatingDeserializer wrapper ? wrapper.getDelegatee() : deserializer);
    }

    private void check(Annotated element, String place) {
        for (Annotation annotation : element.annotations().toList()) {
            String name = annotation.annotationType().getSimpleName();
            if (annotation.annotationType().getName().startsWith(OLD_PACKAGE)
                    && !ONLY_FOR_WRITING.contains(name)
                    && element.annotations()
                            .noneMatch(other -> other.annotationType().getName().equals(NEW_PACKAGE + name))
                    && !mapperNamesAlike(annotation)) {
                throw new UnsuitableMapperException(
                        "A handler reads JSON with Jackson 3, which ignores Jackson 2's @%s on %s."
                                .formatted(name, place),
                        "Use %s%s, on the class or in a mix-in; the old one may stay beside it. Or read with Jackson 2, by setting value.deserializer or key.deserializer on the handler."
                                .formatted(NEW_PACKAGE, name));
            }
        }
    }

    /** Whether the annotation asks for the naming strategy that the mapper uses anyway. */
    private boolean mapperNamesAlike(Annotation annotation) {
        Object strategy = config.getPropertyNamingStrategy();
        return strategy != null
                && AnnotationUtils.getValue(annotation) instanceof Class<?> asked
                && asked.getSimpleName().equals(strategy.getClass().getSimpleName());
    }
}
