package com.example.orders.importer;

import org.jspecify.annotations.Nullable;

/** The event for an order that is in the database. Its Kafka key is the customer. */
public record OrderImported(@Nullable String id, long totalCents) {

    public static final String TOPIC = "imported-orders";
}
