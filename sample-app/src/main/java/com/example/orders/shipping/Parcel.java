package com.example.orders.shipping;

/** A parcel that needs a price. Its Kafka key is the customer. */
public record Parcel(String id, String customer, int grams) {

    public static final String TOPIC = "parcels";
}
