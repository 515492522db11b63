package io.messagingfailure.internal.json;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.sym.PropertyNameMatcher;
import tools.jackson.core.util.JsonParserDelegate;

/** The tokens of a Jackson 3 parser. */
class Jackson3Tokens implements Tokens<RuntimeException> {

    final JsonParser parser;

    Jackson3Tokens(JsonParser parser) {
        this.parser = parser;
    }

    @Override
    public Token token() {
        JsonToken token = parser.currentToken();
        return switch (token == null ? JsonToken.NOT_AVAILABLE : token) {
            case START_OBJECT -> Token.START_OBJECT;
            case END_OBJECT -> Token.END_OBJECT;
            case START_ARRAY -> Token.START_ARRAY;
            case PROPERTY_NAME -> Token.NAME;
            case VALUE_STRING -> Token.STRING;
            case VALUE_NUMBER_INT -> Token.INTEGER;
            case VALUE_NUMBER_FLOAT -> Token.FLOAT;
            case VALUE_TRUE, VALUE_FALSE, VALUE_NULL -> Token.LITERAL;
            default -> Token.OTHER;
        };
    }

    @Override
    public int level() {
        return parser.streamReadContext().getNestingDepth();
    }

    @Override
    public String text() {
        return parser.getString();
    }

    @Override
    public BigDecimal decimal() {
        return parser.getDecimalValue();
    }

    @Override
    public boolean isNaN() {
        return parser.isNaN();
    }

    /** The same parser, which shows each further token. */
    JsonParser shownTo(Look<RuntimeException> look) {
        return new JsonParserDelegate(parser) {
            @Override
            public @Nullable JsonToken nextToken() {
                JsonToken token = delegate.nextToken();
                look.at(Jackson3Tokens.this);
                return token;
            }

            @Override
            public @Nullable String nextName() {
                String name = delegate.nextName();
                look.at(Jackson3Tokens.this);
                return name;
            }

            @Override
            public int nextNameMatch(PropertyNameMatcher matcher) {
                int match = delegate.nextNameMatch(matcher);
                look.at(Jackson3Tokens.this);
                return match;
            }
        };
    }
}
