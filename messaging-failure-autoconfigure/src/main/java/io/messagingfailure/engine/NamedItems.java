package io.messagingfailure.engine;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.engine.port.Decoded;
import java.io.Serial;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An {@link ApplyItemException} resolved against the call that threw it.
 *
 * @param cause what the dead letters of {@code poison} record
 */
record NamedItems(Set<Message> poison, Throwable cause, Map<Message, Throwable> failures, Set<Message> acknowledged) {

    /** The exception does not say clearly which items it means. The message quotes no item. */
    static final class InvalidItemsException extends RuntimeException {

        @Serial
        private static final long serialVersionUID = 1L;

        private InvalidItemsException(String problem, ApplyItemException named) {
            super("An ApplyItemException " + problem, named.getCause());
            setStackTrace(named.getStackTrace());
        }
    }

    /** @throws InvalidItemsException if an item is foreign, ambiguous, or has two fates */
    static NamedItems resolve(ApplyItemException named, List<Message> call) {
        Resolver resolver = new Resolver(named, call);
        Set<Message> poison = resolver.all(named.poisonItems());
        Map<Message, Throwable> failures = new LinkedHashMap<>();
        for (ItemFailure failure : named.itemFailures()) {
            for (Message message : resolver.all(List.of(failure.item()))) {
                failures.putIfAbsent(message, failure.cause());
            }
        }
        if (poison.isEmpty() && failures.isEmpty()) {
            throw new InvalidItemsException("names only an empty collection", named);
        }
        Set<Message> acknowledged = resolver.all(named.acknowledgedItems());
        if (!Collections.disjoint(poison, acknowledged)) {
            throw new InvalidItemsException("names an item as both poison and acknowledged", named);
        }
        if (named.acknowledgesOthers()) {
            call.stream()
                    .filter(m -> !poison.contains(m) && !failures.containsKey(m))
                    .forEach(acknowledged::add);
        }
        return new NamedItems(poison, named.getCause() == null ? named : named.getCause(), failures, acknowledged);
    }

    private static final class Resolver {

        private static final int AMBIGUOUS = -1;

        /** Searching the call for this many items is faster than indexing it. */
        private static final int SEARCHES = 16;

        private final ApplyItemException named;
        private final List<Message> call;

        /** The argument and the value of each message in turn. */
        private final @Nullable Object[] references;

        private final IdentityHashMap<Object, Integer> indexes = new IdentityHashMap<>();
        private int searches;

        Resolver(ApplyItemException named, List<Message> call) {
            this.named = named;
            this.call = call;
            this.references = new Object[2 * call.size()];
            for (int i = 0; i < call.size(); i++) {
                Decoded.Item item = requireNonNull(call.get(i).item);
                references[2 * i] = item.argument();
                references[2 * i + 1] = item.value();
            }
        }

        /** Null for an object that is not in the call. */
        @SuppressWarnings("ReferenceEquality")
        private @Nullable Integer indexOf(@Nullable Object item) {
            if (searches <= SEARCHES) {
                boolean indexAll = searches++ == SEARCHES;
                for (int i = 0; i < references.length; i++) {
                    Object reference = references[i];
                    if (reference != null && (indexAll || reference == item)) {
                        indexes.merge(reference, i / 2, (first, second) -> first.equals(second) ? first : AMBIGUOUS);
                    }
                }
            }
            return indexes.get(item);
        }

        Set<Message> all(List<Object> items) {
            Set<Message> messages = new LinkedHashSet<>();
            for (Object item : items) {
                if (item instanceof Collection<?> elements && indexOf(item) == null) {
                    elements.forEach(element -> messages.add(one(element)));
                } else {
                    messages.add(one(item));
                }
            }
            return messages;
        }

        private Message one(@Nullable Object item) {
            Integer index = item instanceof ApplyItemException.Index given ? (Integer) given.value() : indexOf(item);
            if (index != null && index == AMBIGUOUS && !(item instanceof ApplyItemException.Index)) {
                throw new InvalidItemsException(
                        "names an object that stands for several items of the batch; name it by index", named);
            }
            if (index == null || index < 0 || index >= call.size()) {
                String type = item == null ? "null" : item.getClass().getName();
                throw new InvalidItemsException(
                        "names an item (" + type
                                + ") that is not in the batch; items match by reference, so pass the object that was received",
                        named);
            }
            return call.get(index);
        }
    }
}
