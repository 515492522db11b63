package io.messagingfailure.deadletter;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka header. Headers are ordered and their names may repeat.
 *
 * @param name the header's name
 * @param value its bytes, which are not copied
 */
public record Header(String name, byte @Nullable [] value) {

    /** About how many bytes it takes in memory: its name and value, and 96 for the objects that hold them. */
    public int size() {
        return 96 + name.length() + (value == null ? 0 : value.length);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Header that && name.equals(that.name) && Arrays.equals(value, that.value);
    }

    @Override
    public int hashCode() {
        return 31 * name.hashCode() + Arrays.hashCode(value);
    }

    /** Leaves out the value, which may be confidential. */
    @Override
    public String toString() {
        return "Header[" + name + "]";
    }
}
