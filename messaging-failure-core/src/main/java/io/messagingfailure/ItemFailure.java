package io.messagingfailure;

/**
 * One item of a batch, with the reason why it failed.
 *
 * @param item the item as the handler received it, its value, or an {@link ApplyItemException#index(int) index}
 * @param cause what the failure rules decide on
 */
public record ItemFailure(Object item, Throwable cause) {

    /** Refuses nulls, and a {@code Throwable} as the item. */
    public ItemFailure {
        ApplyItemException.checkItem(item);
        if (cause == null) {
            throw new IllegalArgumentException("The cause of an item's failure must not be null");
        }
    }
}
