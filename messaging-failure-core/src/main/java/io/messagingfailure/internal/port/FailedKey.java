package io.messagingfailure.internal.port;

import java.util.List;

/**
 * A key with dead letters that no later message has overtaken: those from {@code firstSeq} on. Its earlier dead letters
 * are overtaken, and so are all those of a key that has no such row.
 *
 * @param keyHash the {@link KeyHash} of the key
 * @param lastSeq the sequence number of the key's latest message that failed for good
 */
public record FailedKey(Partition partition, long keyHash, long firstSeq, long lastSeq) {

    /**
     * What one settlement does. No key is in two of the lists.
     *
     * @param replaced rows of keys that had one, unless an operator has deleted it since
     */
    public record Changes(List<FailedKey> deleted, List<FailedKey> replaced, List<FailedKey> inserted) {

        boolean isEmpty() {
            return deleted.isEmpty() && replaced.isEmpty() && inserted.isEmpty();
        }
    }
}
