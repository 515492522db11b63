package io.messagingfailure.internal.kafka.handler;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.sym.PropertyNameMatcher;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.ObjectReader;

/** Looks at the names of one payload as Jackson reads them, so that judging them takes no second parse. */
abstract class PropertyWatch extends JsonParserDelegate {

    /** How deep the payload's objects lie: 1, or more in a list, a map or a wrapper. */
    final int depth;

    PropertyWatch(JsonParser parser, int depth) {
        super(parser);
        this.depth = depth;
    }

    /** Looks at the current token. */
    abstract void look();

    /** What the names should have been, if there were some and none of them fits. */
    abstract @Nullable KnownProperties unmatched();

    final int level() {
        return delegate.streamReadContext().getNestingDepth();
    }

    /** Reads the payload, unless it has properties and none of them is known. */
    final @Nullable Object read(ObjectReader reader, Part part) {
        Object result;
        try {
            result = reader.readValue(this);
        } catch (DatabindException e) {
            // The constructor may have refused the missing values, which would hide why they are missing.
            KnownProperties known = delegate.hasToken(JsonToken.END_OBJECT) && level() < depth ? unmatched() : null;
            throw known == null ? e : new UndecodableRecordException(known.misfit(part), e);
        }
        KnownProperties known = unmatched();
        if (known != null) {
            throw new UndecodableRecordException(known.misfit(part));
        }
        return result;
    }

    @Override
    public @Nullable JsonToken nextToken() {
        JsonToken token = delegate.nextToken();
        look();
        return token;
    }

    @Override
    public @Nullable String nextName() {
        String name = delegate.nextName();
        look();
        return name;
    }

    @Override
    public int nextNameMatch(PropertyNameMatcher matcher) {
        int match = delegate.nextNameMatch(matcher);
        look();
        return match;
    }
}
