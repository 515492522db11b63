package io.messagingfailure.internal.settle;

/** A set of numbers that takes 11 to 22 bytes for each, where a {@code HashSet} would take about 60. */
final class LongSet {

    private static final int MIN_SLOTS = 16;

    /** Open addressing with linear probing. Zero marks a free slot. */
    private long[] slots = new long[MIN_SLOTS];

    private int used;
    private boolean hasZero;

    int size() {
        return used + (hasZero ? 1 : 0);
    }

    boolean contains(long value) {
        return value == 0 ? hasZero : slots[slotOf(value)] == value;
    }

    void add(long value) {
        if (value == 0) {
            hasZero = true;
        } else if (!contains(value)) {
            if (++used > slots.length / 4 * 3) {
                grow();
            }
            slots[slotOf(value)] = value;
        }
    }

    void remove(long value) {
        if (value == 0) {
            hasZero = false;
        } else if (contains(value)) {
            int freed = slotOf(value);
            slots[freed] = 0;
            used--;
            // A search stops at a free slot, so the values behind this one are placed again.
            for (int slot = after(freed); slots[slot] != 0; slot = after(slot)) {
                long moved = slots[slot];
                slots[slot] = 0;
                slots[slotOf(moved)] = moved;
            }
        }
    }

    private void grow() {
        long[] old = slots;
        slots = new long[2 * old.length];
        for (long value : old) {
            if (value != 0) {
                slots[slotOf(value)] = value;
            }
        }
    }

    /** The slot that has the value, or else the free one where it belongs. */
    private int slotOf(long value) {
        int slot = (int) ((value * 0x9e3779b97f4a7c15L) >>> 32) & (slots.length - 1);
        while (slots[slot] != 0 && slots[slot] != value) {
            slot = after(slot);
        }
        return slot;
    }

    private int after(int slot) {
        return (slot + 1) & (slots.length - 1);
    }
}
