package io.messagingfailure.internal.json;

import com.fasterxml.jackson.annotation.JsonTypeInfo.As;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a mapper knows about how it reads one type. */
interface JsonType {

    /**
     * How a type id names the class.
     *
     * @param inclusion null if Jackson deduces the class from the properties
     * @param byId gives the class for an id or for none, or null if there is no such class
     */
    record Subtypes(
            @Nullable As inclusion,
            @Nullable String property,
            boolean ignoresCase,
            Function<@Nullable String, @Nullable JsonType> byId) {}

    Class<?> raw();

    /** The elements of a collection, an array or a map, or what an {@code Optional} holds. */
    @Nullable
    JsonType content();

    /** Whether its content lies one level deeper in the JSON. */
    boolean isContainer();

    /** Whether Jackson's own deserializer reads its content, and from one form only. */
    boolean hasFixedForm();

    /** Whether the mapper unwraps a root name, or has a handler that may accept any property. */
    boolean mayReadAnyShape();

    @Nullable
    Subtypes subtypes();

    /** A new set of the names and aliases that it reads, which ignores case if Jackson does. Null if it may read any. */
    @Nullable
    Set<String> names();

    static Set<String> newNames(boolean ignoreCase) {
        return ignoreCase ? new TreeSet<>(String.CASE_INSENSITIVE_ORDER) : new HashSet<>();
    }
}
