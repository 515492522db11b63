package com.example.orders.importer;

import org.jspecify.annotations.Nullable;

/** An order as it arrives in JSON, so any field may be missing. Its Kafka key is the customer. */
public record Order(
        @Nullable String id,
        @Nullable String customer,
        @Nullable String product,
        @Nullable Integer quantity) {

    public static final String TOPIC = "orders";

    private static final int MAX_LENGTH = 100;

    /** Throws {@link InvalidOrderException} if a field is missing or out of range. */
    public void check() {
        checkComplete();
        if (quantity != null && quantity < 1) {
            throw new InvalidOrderException("quantity must be 1 or more, but is " + quantity);
        }
    }

    /** The same, but any quantity will do. */
    public void checkComplete() {
        checkText("id", id);
        checkText("customer", customer);
        checkText("product", product);
        if (quantity == null) {
            throw new InvalidOrderException("quantity must be 1 or more, but is missing");
        }
    }

    private static void checkText(String field, @Nullable String text) {
        if (text == null || text.isBlank() || text.length() > MAX_LENGTH) {
            throw new InvalidOrderException(field + " must be a text of 1 to " + MAX_LENGTH + " characters");
        }
        if (text.chars().anyMatch(Character::isISOControl)) {
            throw new InvalidOrderException(field + " must not hold control characters");
        }
    }
}
