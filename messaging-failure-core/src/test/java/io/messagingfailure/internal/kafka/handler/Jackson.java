package io.messagingfailure.internal.kafka.handler;

/** The two libraries, for tests that must hold with either. */
enum Jackson {
    TWO,
    THREE
}
