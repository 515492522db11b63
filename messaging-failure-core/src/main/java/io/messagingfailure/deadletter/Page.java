package io.messagingfailure.deadletter;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A part of a long list.
 *
 * @param next what to pass as {@code after} for the next page, or null if this is the last
 */
public record Page<T>(List<T> items, @Nullable String next) {}
