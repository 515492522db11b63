package io.messagingfailure.internal.json;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Stands between the input and one of Jackson's own deserializers. One of the application's is left alone. */
interface ValueCheck {

    /** A value that is about to be read, with the parser on its first token. */
    interface Input<X extends Exception> extends Tokens<X> {

        /** Lets Jackson's deserializer read it. */
        @Nullable
        Object read() throws X;

        /** The same, showing {@code look} each further token. */
        @Nullable
        Object read(Look<X> look) throws X;

        /** Lets Jackson's deserializer read another string in place of this one. */
        @Nullable
        Object readInstead(String text) throws X;

        /** Throws Jackson's exception for a mismatch, which names the property. */
        void refuse(String why) throws X;
    }

    <X extends Exception> @Nullable Object read(Input<X> input) throws X;

    /**
     * The check for one property.
     *
     * @param hasPattern whether the application has given a format for it
     * @param reads whether its deserializer accepts a string
     */
    default ValueCheck forProperty(boolean hasPattern, Predicate<String> reads) {
        return this;
    }
}
