package io.messagingfailure.internal.port;

import org.jspecify.annotations.Nullable;

/**
 * The 64-bit FNV-1a hash of a key. It is stored, so it must never change. A collision makes one key wait for another,
 * and does no other harm.
 */
public final class KeyHash {

    private KeyHash() {}

    public static @Nullable Long of(byte @Nullable [] key) {
        return key == null ? null : ofPresent(key);
    }

    public static long ofPresent(byte[] key) {
        long hash = 0xcbf29ce484222325L;
        for (byte b : key) {
            hash = (hash ^ (b & 0xff)) * 0x100000001b3L;
        }
        return hash;
    }
}
