package io.messagingfailure.internal.lane;

import java.util.Set;

/**
 * Rules out most keys that are not in a set. Every message asks whether its key has a row, and these bits stay in the
 * processor's cache far better than the set does.
 */
final class KeyFilter {

    private static final int MIN_WORDS = 64;

    private final Set<Long> keys;
    private long[] words = new long[MIN_WORDS];
    private int additionsLeft = 4 * MIN_WORDS;

    /** @param keys an empty set, whose additions must be passed to {@link #added} */
    KeyFilter(Set<Long> keys) {
        this.keys = keys;
    }

    /** Keys that have left the set keep their bits, so it starts again before one bit in sixteen is set. */
    void added(long key) {
        if (--additionsLeft >= 0) {
            set(key);
            return;
        }
        words = new long[Math.max(MIN_WORDS, Integer.highestOneBit(keys.size()))];
        additionsLeft = 4 * words.length - keys.size();
        keys.forEach(this::set);
    }

    boolean mayContain(long key) {
        int bit = bit(key);
        return (words[bit >>> 6] & (1L << bit)) != 0;
    }

    private void set(long key) {
        int bit = bit(key);
        words[bit >>> 6] |= 1L << bit;
    }

    private int bit(long key) {
        return Long.hashCode(key) & (Long.SIZE * words.length - 1);
    }
}
