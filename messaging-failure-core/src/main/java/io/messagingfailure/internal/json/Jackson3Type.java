package io.messagingfailure.internal.json;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.TypeDeserializer;
import tools.jackson.databind.type.TypeFactory;

/** How a Jackson 3 mapper reads a type. */
record Jackson3Type(JavaType type, JsonMapper mapper) implements JsonType {

    static Jackson3Type of(ResolvableType type, JsonMapper mapper) {
        TypeFactory types = mapper.getTypeFactory();
        Generics<JavaType> generics = new Generics<>(
                types::constructType,
                types::constructArrayType,
                (raw, arguments) -> types.constructParametricType(raw, arguments.toArray(JavaType[]::new)));
        return new Jackson3Type(generics.describe(type), mapper);
    }

    /** Null if Jackson cannot read the type, which it reports for each record that needs it. */
    @Nullable
    ValueDeserializer<?> deserializer() {
        try {
            return mapper._deserializationContext().findContextualValueDeserializer(type, null);
        } catch (DatabindException e) {
            return null;
        }
    }

    @Override
    public Class<?> raw() {
        return type.getRawClass();
    }

    @Override
    public @Nullable JsonType content() {
        return type.getContentType() == null ? null : new Jackson3Type(type.getContentType(), mapper);
    }

    @Override
    public boolean isContainer() {
        return type.isContainerType();
    }

    @Override
    public boolean hasFixedForm() {
        ValueDeserializer<?> deserializer = deserializer();
        return deserializer != null
                && Jackson3Checks.isJacksons(deserializer)
                && !mapper.isEnabled(DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY);
    }

    @Override
    public boolean mayReadAnyShape() {
        DeserializationConfig config = mapper.deserializationConfig();
        return config.useRootWrapping() || config.getProblemHandlers() != null;
    }

    @Override
    public @Nullable Subtypes subtypes() {
        TypeDeserializer subtypes = mapper._deserializationContext().findTypeDeserializer(type);
        return subtypes == null
                ? null
                : new Subtypes(
                        subtypes.getTypeInclusion(),
                        subtypes.getPropertyName(),
                        mapper.isEnabled(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES),
                        id -> subtype(subtypes, id));
    }

    private @Nullable JsonType subtype(TypeDeserializer subtypes, @Nullable String id) {
        try {
            JavaType named =
                    id == null ? null : subtypes.getTypeIdResolver().typeFromId(mapper._deserializationContext(), id);
            if (named == null && subtypes.getDefaultImpl() != null) {
                named = mapper.constructType(subtypes.getDefaultImpl());
            }
            return named == null ? null : new Jackson3Type(named, mapper);
        } catch (DatabindException e) {
            return null;
        }
    }

    @Override
    public @Nullable Set<String> names() {
        if (!(deserializer() instanceof BeanDeserializerBase bean)
                || bean.hasAnySetter()
                || bean.getValueInstantiator().canCreateUsingDelegate()) {
            return null;
        }
        Set<String> names = JsonType.newNames(bean.isCaseInsensitive());
        bean.collectAllPropertyNamesTo(names);
        bean.properties()
                .forEachRemaining(property -> property.findAliases(mapper.deserializationConfig())
                        .forEach(alias -> names.add(alias.getSimpleName())));
        return names;
    }
}
