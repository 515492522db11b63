package io.messagingfailure.internal.json;

import java.io.Serial;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A JSON object has properties, and none of them fits. The message continues "The value is". */
public final class MisfitException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    MisfitException(KnownProperties known, @Nullable Throwable cause) {
        super(
                "a JSON object of which no property fits %s, which reads %s. Check for an envelope around the data, another naming of properties, or another type of message."
                        .formatted(known.type().getName(), new TreeSet<>(known.names())),
                cause);
    }
}
