package io.messagingfailure.e2e;

import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.support.TestDatabase;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A test that takes a {@link TestDatabase}, and runs on each of {@link TestDatabase#endToEnd()}. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@MethodSource("io.messagingfailure.support.TestDatabase#endToEnd")
@Execution(CONCURRENT)
@interface OnEachDatabase {}
