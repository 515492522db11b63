package io.messagingfailure.internal.json;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.BeanDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import com.fasterxml.jackson.databind.type.TypeFactory;
import com.fasterxml.jackson.databind.util.NameTransformer;
import java.io.IOException;
import java.io.Serial;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** How a Jackson 2 mapper reads a type. */
record Jackson2Type(JavaType type, ObjectMapper mapper) implements JsonType {

    static Jackson2Type of(ResolvableType type, ObjectMapper mapper) {
        TypeFactory types = mapper.getTypeFactory();
        Generics<JavaType> generics = new Generics<>(
                types::constructType,
                types::constructArrayType,
                (raw, arguments) -> types.constructParametricType(raw, arguments.toArray(JavaType[]::new)));
        return new Jackson2Type(generics.describe(type), mapper);
    }

    private DeserializationContext context() {
        return ((DefaultDeserializationContext) mapper.getDeserializationContext())
                .createDummyInstance(mapper.getDeserializationConfig());
    }

    /** Null if Jackson cannot read the type, which it reports for each record that needs it. */
    private @Nullable JsonDeserializer<?> deserializer() {
        try {
            return context().findContextualValueDeserializer(type, null);
        } catch (JsonMappingException e) {
            return null;
        }
    }

    @Override
    public Class<?> raw() {
        return type.getRawClass();
    }

    @Override
    public @Nullable JsonType content() {
        return type.getContentType() == null ? null : new Jackson2Type(type.getContentType(), mapper);
    }

    @Override
    public boolean isContainer() {
        return type.isContainerType();
    }

    @Override
    public boolean hasFixedForm() {
        JsonDeserializer<?> deserializer = deserializer();
        return deserializer != null
                && Jackson2Checks.isJacksons(deserializer)
                && !mapper.isEnabled(DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY);
    }

    @Override
    public boolean mayReadAnyShape() {
        DeserializationConfig config = mapper.getDeserializationConfig();
        return config.useRootWrapping() || config.getProblemHandlers() != null;
    }

    @Override
    public @Nullable Subtypes subtypes() {
        try {
            TypeDeserializer subtypes =
                    context().getFactory().findTypeDeserializer(mapper.getDeserializationConfig(), type);
            return subtypes == null
                    ? null
                    : new Subtypes(
                            subtypes.getTypeInclusion(),
                            subtypes.getPropertyName(),
                            mapper.isEnabled(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES),
                            id -> subtype(subtypes, id));
        } catch (JsonMappingException e) {
            throw new Jackson2Exception(e);
        }
    }

    private @Nullable JsonType subtype(TypeDeserializer subtypes, @Nullable String id) {
        try {
            JavaType named = id == null ? null : subtypes.getTypeIdResolver().typeFromId(context(), id);
            if (named == null && subtypes.getDefaultImpl() != null) {
                named = mapper.constructType(subtypes.getDefaultImpl());
            }
            return named == null ? null : new Jackson2Type(named, mapper);
        } catch (IOException e) {
            return null;
        }
    }

    @Override
    public @Nullable Set<String> names() {
        if (!(deserializer() instanceof BeanDeserializerBase bean)
                || bean.getValueInstantiator().canCreateUsingDelegate()) {
            return null;
        }
        Insides insides = new Insides(bean);
        if (insides.hasAnySetter()) {
            return null;
        }
        Set<String> names = JsonType.newNames(bean.isCaseInsensitive());
        bean.properties().forEachRemaining(property -> addNames(property, names));
        bean.creatorProperties().forEachRemaining(property -> addNames(property, names));
        return !insides.hasHiddenProperties() || addHiddenNames(names) ? names : null;
    }

    private void addNames(SettableBeanProperty property, Set<String> names) {
        names.add(property.getName());
        property.findAliases(mapper.getDeserializationConfig()).forEach(alias -> names.add(alias.getSimpleName()));
    }

    /** Adds the names that the deserializer does not list. False if they cannot be known. */
    private boolean addHiddenNames(Set<String> names) {
        DeserializationConfig config = mapper.getDeserializationConfig();
        BeanDescription description = config.introspect(type);
        if (description.findPOJOBuilder() != null) {
            return false;
        }
        for (BeanPropertyDefinition property : description.findProperties()) {
            AnnotatedMember member = property.getMutator();
            if (member == null) {
                continue;
            }
            NameTransformer unwrapped = config.getAnnotationIntrospector().findUnwrappingNameTransformer(member);
            if (unwrapped == null) {
                names.add(property.getName());
                continue;
            }
            Set<String> inner = new Jackson2Type(property.getPrimaryType(), mapper).names();
            if (inner == null) {
                return false;
            }
            inner.forEach(name -> names.add(unwrapped.transform(name)));
        }
        return true;
    }

    /** Jackson 2 tells these things only to a subclass. */
    private static final class Insides extends BeanDeserializer {

        @Serial
        private static final long serialVersionUID = 1L;

        Insides(BeanDeserializerBase bean) {
            super(bean);
        }

        boolean hasAnySetter() {
            return _anySetter != null;
        }

        /** Those that are unwrapped, or have their type id beside them. */
        boolean hasHiddenProperties() {
            return _unwrappedPropertyHandler != null || _externalTypeIdHandler != null;
        }
    }
}
