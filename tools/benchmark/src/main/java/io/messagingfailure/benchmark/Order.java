package io.messagingfailure.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A record of 200 bytes as JSON.
 *
 * @param id its place in its topic, from zero
 * @param customer its Kafka key
 */
public record Order(int id, String customer, long amount, String note) {

    private static final int JSON_BYTES = 200;

    static byte[] json(int id, String customer) {
        String start = "{\"id\":" + id + ",\"customer\":\"" + customer + "\",\"amount\":" + id * 37L % 100_000
                + ",\"note\":\"";
        return (start + "n".repeat(JSON_BYTES - start.length() - 2) + "\"}").getBytes(UTF_8);
    }

    /** Picks one id in {@code oneIn}, as if at random but the same every time. With 0 it picks none. */
    static boolean isPicked(int id, int oneIn) {
        long mixed = (id + 1L) * 0x9e3779b97f4a7c15L;
        mixed = (mixed ^ (mixed >>> 31)) * 0xbf58476d1ce4e5b9L;
        return oneIn > 0 && (mixed >>> 33) % oneIn == 0;
    }
}
