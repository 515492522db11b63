package com.example.orders.importer;

import org.jspecify.annotations.Nullable;

/** The order can be imported once someone has added its product. */
class UnknownProductException extends RuntimeException {

    UnknownProductException(@Nullable String product) {
        super("There is no product called " + product);
    }
}
