package io.messagingfailure.internal.endpoint;

import org.springframework.boot.json.JsonWriter;

/** A part of an answer. It needs neither Jackson, since the application may have only one of the two. */
interface JsonNode {

    /** This part as maps, lists, strings, numbers and booleans. */
    Object plain();

    default String toJson() {
        return JsonWriter.standard().writeToString(plain());
    }
}
