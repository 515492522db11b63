/**
 * Reads and writes JSON with the application's Jackson 2 or 3. What is refused, and why, is decided once for both. Only
 * the classes named {@code Jackson2...} and {@code Jackson3...} touch a library, which may be absent.
 */
@NullMarked
package io.messagingfailure.internal.json;

import org.jspecify.annotations.NullMarked;
