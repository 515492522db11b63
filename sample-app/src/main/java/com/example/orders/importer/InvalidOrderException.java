package com.example.orders.importer;

/** The order itself is wrong. */
public class InvalidOrderException extends RuntimeException {

    InvalidOrderException(String message) {
        super(message);
    }
}
