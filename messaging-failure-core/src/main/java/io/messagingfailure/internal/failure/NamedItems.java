package io.messagingfailure.internal.failure;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.internal.batch.KeyOrder;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.port.Decoded;
import java.io.Serial;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An {@link ApplyItemException} resolved against the call that threw it. The lists are in the order of the call.
 *
 * @param cause what the dead letters of {@code poison} record
 * @param unclear whether "the others" included a later message of a failed key. The handler may have written it, or
 *     skipped it to keep the order, so it is not among {@code acknowledged}.
 */
record NamedItems(
        List<Message> poison,
        Throwable cause,
        Map<Message, Throwable> failures,
        List<Message> acknowledged,
        boolean unclear) {

    /** The exception does not say clearly which items it means. The message quotes no item. */
    static final class InvalidItemsException extends RuntimeException {

        @Serial
        private static final long serialVersionUID = 1L;

        private InvalidItemsException(String problem, ApplyItemException named) {
            super("An ApplyItemException " + problem, named.getCause());
            setStackTrace(named.getStackTrace());
        }
    }

    /**
     * @param rearranged the places in the handler's list that no longer hold the item that it was given there
     * @throws InvalidItemsException if an item is foreign, ambiguous, or has two fates
     */
    static NamedItems resolve(ApplyItemException named, List<Message> call, BitSet rearranged) {
        Resolver resolver = new Resolver(named, call, rearranged);
        BitSet poison = resolver.all(named.poisonItems());
        BitSet failed = (BitSet) poison.clone();
        Map<Message, Throwable> failures = new LinkedHashMap<>();
        for (ItemFailure failure : named.itemFailures()) {
            BitSet indexes = resolver.all(List.of(failure.item()));
            pick(call, indexes).forEach(message -> failures.putIfAbsent(message, failure.cause()));
            failed.or(indexes);
        }
        if (failed.isEmpty()) {
            throw new InvalidItemsException("names only an empty collection", named);
        }
        BitSet acknowledged = resolver.all(named.acknowledgedItems());
        if (failed.intersects(acknowledged)) {
            throw new InvalidItemsException("names an item as both failed and acknowledged", named);
        }
        BitSet unclear = named.acknowledgesOthers() ? behindFailures(call, failed) : new BitSet();
        if (named.acknowledgesOthers()) {
            acknowledged.set(0, call.size());
            acknowledged.andNot(failed);
            acknowledged.andNot(unclear);
        }
        return new NamedItems(
                pick(call, poison),
                named.getCause() == null ? named : named.getCause(),
                failures,
                pick(call, acknowledged),
                !unclear.isEmpty());
    }

    /** The messages that did not fail, and follow one of their key that did. */
    private static BitSet behindFailures(List<Message> call, BitSet failed) {
        BitSet behind = new BitSet();
        KeyOrder order = new KeyOrder();
        for (int i = failed.nextSetBit(0); i < call.size(); i++) {
            if (failed.get(i)) {
                order.blockBehind(call.get(i));
            } else if (order.blocks(call.get(i))) {
                behind.set(i);
            }
        }
        return behind;
    }

    private static List<Message> pick(List<Message> call, BitSet indexes) {
        List<Message> picked = new ArrayList<>(indexes.cardinality());
        for (int i = indexes.nextSetBit(0); i >= 0; i = indexes.nextSetBit(i + 1)) {
            picked.add(call.get(i));
        }
        return picked;
    }

    private static final class Resolver {

        private static final int AMBIGUOUS = -1;

        private final ApplyItemException named;
        private final List<Message> call;
        private final BitSet rearranged;

        private final IdentityHashMap<Object, Integer> indexes = new IdentityHashMap<>();

        Resolver(ApplyItemException named, List<Message> call, BitSet rearranged) {
            this.named = named;
            this.call = call;
            this.rearranged = rearranged;
            for (int i = 0; i < call.size(); i++) {
                Decoded.Item item = requireNonNull(call.get(i).item());
                indexes.merge(item.argument(), i, (first, second) -> AMBIGUOUS);
                if (item.value() != null) {
                    indexes.merge(item.value(), i, (first, second) -> AMBIGUOUS);
                }
            }
        }

        BitSet all(List<Object> items) {
            BitSet found = new BitSet();
            for (Object item : items) {
                if (item instanceof Collection<?> elements && indexes.get(item) == null) {
                    elements.forEach(element -> found.set(one(element)));
                } else {
                    found.set(one(item));
                }
            }
            return found;
        }

        private int one(@Nullable Object item) {
            Integer index =
                    item instanceof ApplyItemException.Index given ? (Integer) given.value() : indexes.get(item);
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
            if (item instanceof ApplyItemException.Index && rearranged.get(index)) {
                throw new InvalidItemsException(
                        "names an index, but the handler or its advice has changed its list, so it could mean either"
                                + " of two items; name the item itself, or leave the list as it came",
                        named);
            }
            return index;
        }
    }
}
