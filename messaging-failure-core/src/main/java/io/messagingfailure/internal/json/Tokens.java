package io.messagingfailure.internal.json;

import java.math.BigDecimal;

/**
 * A parser's current token.
 *
 * @param <X> what the library throws
 */
interface Tokens<X extends Exception> {

    enum Token {
        START_OBJECT,
        END_OBJECT,
        START_ARRAY,
        NAME,
        STRING,
        INTEGER,
        FLOAT,
        LITERAL,
        OTHER;

        boolean isNumber() {
            return this == INTEGER || this == FLOAT;
        }

        boolean hasText() {
            return this == NAME || this == STRING || this == LITERAL || isNumber();
        }
    }

    /** Is shown each token as Jackson reads it, so that judging the input takes no second parse. */
    @FunctionalInterface
    interface Look<X extends Exception> {
        void at(Tokens<X> tokens) throws X;
    }

    Token token();

    /** How many objects and arrays are open. */
    int level();

    String text() throws X;

    BigDecimal decimal() throws X;

    /** Whether the number is spelled as NaN or an infinity. */
    boolean isNaN() throws X;
}
