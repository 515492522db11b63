package com.example.orders.importer;

import java.util.List;

/** Another service. It is outside the handler's transaction, so it may see an order twice and must go by its id. */
public interface Warehouse {

    void reserve(List<Order> orders);

    /** The stock for one of the orders is locked for a moment. */
    class BusyException extends RuntimeException {}

    /** The warehouse does not answer, which says nothing about any order. */
    class DownException extends RuntimeException {}
}
