package io.messagingfailure.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import java.io.IOException;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** The tokens of a Jackson 2 parser. */
class Jackson2Tokens implements Tokens<IOException> {

    final JsonParser parser;

    Jackson2Tokens(JsonParser parser) {
        this.parser = parser;
    }

    @Override
    public Token token() {
        JsonToken token = parser.currentToken();
        return switch (token == null ? JsonToken.NOT_AVAILABLE : token) {
            case START_OBJECT -> Token.START_OBJECT;
            case END_OBJECT -> Token.END_OBJECT;
            case START_ARRAY -> Token.START_ARRAY;
            case FIELD_NAME -> Token.NAME;
            case VALUE_STRING -> Token.STRING;
            case VALUE_NUMBER_INT -> Token.INTEGER;
            case VALUE_NUMBER_FLOAT -> Token.FLOAT;
            case VALUE_TRUE, VALUE_FALSE, VALUE_NULL -> Token.LITERAL;
            default -> Token.OTHER;
        };
    }

    @Override
    public int level() {
        return parser.getParsingContext().getNestingDepth();
    }

    @Override
    public String text() throws IOException {
        return parser.getText();
    }

    @Override
    public BigDecimal decimal() throws IOException {
        return parser.getDecimalValue();
    }

    @Override
    public boolean isNaN() throws IOException {
        return parser.isNaN();
    }

    /** The same parser, which shows each further token. Its ways to read a name all go through {@code nextToken}. */
    JsonParser shownTo(Look<IOException> look) {
        return new JsonParserDelegate(parser) {
            @Override
            public @Nullable JsonToken nextToken() throws IOException {
                JsonToken token = delegate.nextToken();
                look.at(Jackson2Tokens.this);
                return token;
            }
        };
    }
}
