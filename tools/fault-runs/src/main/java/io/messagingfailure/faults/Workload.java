package io.messagingfailure.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.faults.app.Kind;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The records of a run. They are numbered in the order in which they are sent. */
record Workload(Kind[] kinds, int[] keys, IntFunction<String> padding) {

    private static final int RECORDS_PER_KEY = 50;

    /** Healthy records that take turns over the keys. */
    static Workload healthy(int records, int keys) {
        Kind[] kinds = new Kind[records];
        Arrays.fill(kinds, Kind.HEALTHY);
        return new Workload(
                kinds, IntStream.range(0, records).map(id -> id % keys).toArray(), id -> "");
    }

    /**
     * One record in each hundred is poison, and one in about five hundred is flaky. Opaque poison holds its key through
     * its retries, so a run ends sooner if a key has at most one and the last records have none.
     *
     * @param opaqueBefore up to this record, about half of the poison is opaque
     */
    static Workload mixed(int records, int opaqueBefore, Random random) {
        int[] keys =
                random.ints(records, 0, Math.max(1, records / RECORDS_PER_KEY)).toArray();
        Kind[] kinds = new Kind[records];
        Arrays.setAll(kinds, id -> random.nextInt(500) == 0 ? Kind.FLAKY : Kind.HEALTHY);
        BitSet keysWithOpaque = new BitSet();
        for (int first = 0; first + 100 <= records; first += 100) {
            int id = first + random.nextInt(100);
            if (id < opaqueBefore && random.nextBoolean() && !keysWithOpaque.get(keys[id])) {
                kinds[id] = Kind.OPAQUE_POISON;
                keysWithOpaque.set(keys[id]);
            } else {
                kinds[id] = Kind.NAMED_POISON;
            }
        }
        return new Workload(kinds, keys, id -> "x".repeat(150));
    }

    /** Reads the number from what {@link #value} gave, or returns -1. */
    static int idOf(byte[] value) {
        Matcher id = Pattern.compile("\\{\"id\":(\\d{1,9}),")
                .matcher(new String(value, 0, Math.min(value.length, 20), UTF_8));
        return id.lookingAt() ? Integer.parseInt(id.group(1)) : -1;
    }

    int size() {
        return kinds.length;
    }

    long count(Kind kind) {
        return Arrays.stream(kinds).filter(kind::equals).count();
    }

    /** The healthy ones among the first records that follow no record of their key that needs a retry. */
    BitSet unhindered(int records) {
        BitSet unhindered = new BitSet();
        BitSet retriedKeys = new BitSet();
        for (int id = 0; id < records; id++) {
            if (kinds[id] == Kind.FLAKY || kinds[id] == Kind.OPAQUE_POISON) {
                retriedKeys.set(keys[id]);
            }
            unhindered.set(id, kinds[id] == Kind.HEALTHY && !retriedKeys.get(keys[id]));
        }
        return unhindered;
    }

    byte[] key(int id) {
        return ("key-" + keys[id]).getBytes(UTF_8);
    }

    byte[] value(int id) {
        return ("{\"id\":" + id + ",\"kind\":\"" + kinds[id] + "\",\"key\":" + keys[id] + ",\"padding\":\""
                        + padding.apply(id) + "\"}")
                .getBytes(UTF_8);
    }
}
