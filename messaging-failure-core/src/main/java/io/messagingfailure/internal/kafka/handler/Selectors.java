package io.messagingfailure.internal.kafka.handler;

/**
 * A handler's selectors, each {@code key}, {@code header:name}, a SpEL expression, or empty for none.
 *
 * @param coalesceBy what messages that supersede one another have in common
 * @param deduplicateBy a message's id
 * @param groupBy what messages that may share a call have in common
 */
public record Selectors(String coalesceBy, String deduplicateBy, String groupBy) {

    /** No selector at all. */
    public static final Selectors NONE = new Selectors("", "", "");

    /**
     * Checks the syntax.
     *
     * @throws InvalidHandlerException if a selector is malformed
     */
    public Selectors {
        coalesceBy = coalesceBy.strip();
        deduplicateBy = deduplicateBy.strip();
        groupBy = groupBy.strip();
        Selector.parse("coalesceBy", coalesceBy);
        Selector.parse("deduplicateBy", deduplicateBy);
        Selector.parse("groupBy", groupBy);
    }
}
