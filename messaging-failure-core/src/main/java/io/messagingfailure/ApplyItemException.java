package io.messagingfailure;

import java.io.Serial;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Thrown by a handler to name the items of its batch that failed, so that the others go on. With
 * {@link #fail(Collection, Collection)} it says which failed and which are done; the rest runs again.
 *
 * <p>Items match by reference: pass the very object that the handler received, or the value of a
 * {@code ConsumerRecord} that it received, or an {@link #index(int)}. A {@code Collection} that is not itself an item
 * stands for its elements. An item that is foreign, ambiguous, or both failed and acknowledged is logged as a
 * programming error; nothing is acknowledged then, and the failure counts as one that names nothing. The
 * same goes for an index at which the handler has changed its list, for example by sorting it, and for any
 * index if advice has passed the method another list. In that case nothing is acknowledged either.
 *
 * <p>The forms that acknowledge commit what the handler wrote, so they assert that only acknowledged items have
 * writes. Where that commit is impossible or would break key order, the transaction rolls back and the survivors run
 * again. An exception that leaves a {@code @Transactional} method makes the commit impossible, unless
 * {@code noRollbackFor} lists it. The forms that acknowledge "the others" also roll back if those include a later
 * message of a failed key, which the handler may have skipped.
 *
 * <p>Every factory throws {@link IllegalArgumentException} if it is given no failed item, a null item, or a
 * {@code Throwable} as an item. An empty {@code Collection} names nothing, so name an item that is one by its index.
 */
public final class ApplyItemException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    /**
     * Names an item by its place in the batch that the handler was called with, not in a sorted or filtered copy.
     *
     * @param value the place, from zero
     */
    public record Index(int value) {}

    private final transient List<Object> poisonItems;
    private final transient List<ItemFailure> itemFailures;
    private final transient List<Object> acknowledgedItems;
    private final boolean acknowledgesOthers;

    private ApplyItemException(
            @Nullable Throwable cause,
            List<Object> poisonItems,
            List<ItemFailure> itemFailures,
            List<Object> acknowledgedItems,
            boolean acknowledgesOthers) {
        super("The handler named items of its batch as failed", cause);
        if (itemFailures.isEmpty() && poisonItems.isEmpty()) {
            throw new IllegalArgumentException("Name at least one item that failed", cause);
        }
        this.poisonItems = poisonItems;
        this.itemFailures = itemFailures;
        this.acknowledgedItems = acknowledgedItems;
        this.acknowledgesOthers = acknowledgesOthers;
    }

    /** Rolls back, dead-letters {@code poison}, and runs the other items again. */
    public static ApplyItemException deadLetterAndReplayOthers(Object... poison) {
        return new ApplyItemException(null, items(poison), List.of(), List.of(), false);
    }

    /** As {@link #deadLetterAndReplayOthers(Object...)}, with the cause that the dead letters record. */
    public static ApplyItemException deadLetterAndReplayOthers(@Nullable Throwable cause, Object... poison) {
        return new ApplyItemException(cause, items(poison), List.of(), List.of(), false);
    }

    /** Commits what the handler wrote, dead-letters {@code poison}, and counts every other item as handled. */
    public static ApplyItemException deadLetterAndAckOthers(Object... poison) {
        return new ApplyItemException(null, items(poison), List.of(), List.of(), true);
    }

    /** As {@link #deadLetterAndAckOthers(Object...)}, with the cause that the dead letters record. */
    public static ApplyItemException deadLetterAndAckOthers(@Nullable Throwable cause, Object... poison) {
        return new ApplyItemException(cause, items(poison), List.of(), List.of(), true);
    }

    /**
     * Commits what the handler wrote, dead-letters {@code poison}, counts {@code acknowledged} as handled, and runs
     * the remainder again. With nothing acknowledged, it rolls back.
     */
    public static ApplyItemException deadLetter(Collection<?> poison, Collection<?> acknowledged) {
        return deadLetter(null, poison, acknowledged);
    }

    /** As {@link #deadLetter(Collection, Collection)}, with the cause that the dead letters record. */
    public static ApplyItemException deadLetter(
            @Nullable Throwable cause, Collection<?> poison, Collection<?> acknowledged) {
        return new ApplyItemException(cause, items(poison), List.of(), items(acknowledged), false);
    }

    /**
     * Commits what the handler wrote, sends each failed item's own cause through the failure rules, and counts
     * {@code acknowledged} as handled. The remainder was not tried, and runs again. With nothing acknowledged, it rolls
     * back.
     */
    public static ApplyItemException fail(Collection<ItemFailure> failures, Collection<?> acknowledged) {
        return new ApplyItemException(null, List.of(), failures(failures), items(acknowledged), false);
    }

    /** Rolls back, sends each failed item's own cause through the failure rules, and runs the other items again. */
    public static ApplyItemException failAndReplayOthers(Collection<ItemFailure> failures) {
        return new ApplyItemException(null, List.of(), failures(failures), List.of(), false);
    }

    /**
     * Commits what the handler wrote, sends each failed item's own cause through the failure rules, and counts every
     * other item as handled. It suits the reply of a bulk API.
     */
    public static ApplyItemException failAndAckOthers(Collection<ItemFailure> failures) {
        return new ApplyItemException(null, List.of(), failures(failures), List.of(), true);
    }

    /** Stands for the item at {@code index}, from zero, wherever a factory takes an item. */
    public static Index index(int index) {
        if (index < 0) {
            throw new IllegalArgumentException("An index starts at 0, but was " + index);
        }
        return new Index(index);
    }

    /** The items to dead-letter, as they were given. */
    public List<Object> poisonItems() {
        return poisonItems;
    }

    /** The items that failed with a cause of their own. */
    public List<ItemFailure> itemFailures() {
        return itemFailures;
    }

    /** The items that were acknowledged one by one. */
    public List<Object> acknowledgedItems() {
        return acknowledgedItems;
    }

    /** Whether every item that did not fail is acknowledged. */
    public boolean acknowledgesOthers() {
        return acknowledgesOthers;
    }

    private static List<Object> items(Object @Nullable [] items) {
        List<Object> checked = items(items == null ? null : Arrays.asList(items));
        return checked.stream().allMatch(item -> item instanceof Collection<?> several && several.isEmpty())
                ? List.of()
                : checked;
    }

    private static List<Object> items(@Nullable Collection<?> items) {
        if (items == null) {
            throw new IllegalArgumentException("The items must not be null");
        }
        items.forEach(ApplyItemException::checkItem);
        return List.copyOf(items);
    }

    private static List<ItemFailure> failures(@Nullable Collection<ItemFailure> failures) {
        return items(failures).stream().map(ItemFailure.class::cast).toList();
    }

    static void checkItem(@Nullable Object item) {
        if (item == null) {
            throw new IllegalArgumentException("An item must not be null; name a tombstone by its record or index");
        }
        if (item instanceof Throwable cause) {
            throw new IllegalArgumentException("A Throwable is not an item; pass the cause in its own place", cause);
        }
    }
}
