package io.messagingfailure.internal.json;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.util.ClassUtils;

/** Finds out which Jackson the application uses. */
public final class JsonLibraries {

    private static final boolean JACKSON_2 = has("com.fasterxml.jackson.databind.ObjectMapper");
    private static final boolean JACKSON_3 = has("tools.jackson.databind.json.JsonMapper");

    /** Spring 7, and with it Boot 4, prefers Jackson 3 and configures Jackson 2 under another prefix. */
    private static final boolean SPRING_7 = has("org.springframework.core.Nullness");

    private static final String JACKSON_2_PREFIX = SPRING_7 ? "spring.jackson2" : "spring.jackson";

    private JsonLibraries() {}

    /**
     * The application's mapper bean, or else a mapper with default settings. If it has both Jacksons, the one that its
     * Spring prefers counts.
     *
     * @throws UnsuitableMapperException if there is no Jackson, or several mappers of which none is primary
     */
    public static JsonLibrary of(BeanFactory beans) {
        List<Finder> finders = new ArrayList<>();
        if (JACKSON_2) {
            finders.add(Jackson2Library.finder(JACKSON_2_PREFIX));
        }
        if (JACKSON_3) {
            finders.add(SPRING_7 ? 0 : finders.size(), Jackson3Library.finder());
        }
        if (finders.isEmpty()) {
            throw new UnsuitableMapperException(
                    "A message has to be read or written as JSON, but the application has no Jackson.",
                    "Add Jackson 2 or 3, or use a deserializer and a serializer of your own.");
        }
        for (Finder finder : finders) {
            try {
                JsonLibrary bean = finder.bean().apply(beans);
                if (bean != null) {
                    return bean;
                }
            } catch (NoUniqueBeanDefinitionException e) {
                throw new UnsuitableMapperException(
                        "A message has to be read or written as JSON, but there are several %s beans: %s."
                                .formatted(finder.beanType(), e.getBeanNamesFound()),
                        "Mark the one for messages as @Primary, or set value.deserializer on the handler.");
            }
        }
        return finders.get(0).standard().get();
    }

    /** Whether {@link #of} passes over a mapper of Jackson 2, because there is one of Jackson 3 too. */
    public static boolean passesOverJackson2(BeanFactory beans) {
        return SPRING_7 && JACKSON_2 && JACKSON_3 && Jackson3Library.hasBean(beans) && Jackson2Library.hasBean(beans);
    }

    /** Whether the bytes are a JSON object or array. */
    public static boolean isContainer(byte[] bytes) {
        return JACKSON_3 ? Jackson3Library.isContainer(bytes) : JACKSON_2 && Jackson2Library.isContainer(bytes);
    }

    /** The text of a {@code JsonNode} that holds one value, and null for one that holds none. All else stays. */
    public static @Nullable Object unwrapNode(@Nullable Object value) {
        Object unwrapped = JACKSON_3 ? Jackson3Library.unwrapNode(value) : value;
        return JACKSON_2 ? Jackson2Library.unwrapNode(unwrapped) : unwrapped;
    }

    private static boolean has(String type) {
        return ClassUtils.isPresent(type, JsonLibraries.class.getClassLoader());
    }

    /** How to get one library's mapper. */
    record Finder(String beanType, Function<BeanFactory, @Nullable JsonLibrary> bean, Supplier<JsonLibrary> standard) {}
}
