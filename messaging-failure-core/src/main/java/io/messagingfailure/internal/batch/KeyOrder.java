package io.messagingfailure.internal.batch;

import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.rules.Decision;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says whether a message must wait for an earlier one of its key. It is shown the messages in their order. */
public final class KeyOrder {

    private final Set<Long> blocked = new HashSet<>();

    /** One number for a key and its partition. */
    public static @Nullable Long key(Partition partition, @Nullable Long keyHash) {
        return keyHash == null
                ? null
                : keyHash + (partition.topic().hashCode() * 1_000_003L + partition.number()) * 0x9e3779b97f4a7c15L;
    }

    /** Whether later messages of the key must wait. Poison lets them go, unless dead letters hold their key. */
    static boolean isUnfinished(Verdict verdict, boolean holdKey) {
        return verdict instanceof Verdict.Failed failed
                ? Verdict.isDoubtful(failed) || (holdKey && failed.decision() instanceof Decision.DeadLetter)
                : verdict instanceof Verdict.Untried ? holdKey : !(verdict instanceof Verdict.Done);
    }

    public void blockBehind(Message unfinished) {
        if (unfinished.key() != null) {
            blocked.add(unfinished.key());
        }
    }

    public boolean blocks(Message message) {
        return !blocked.isEmpty() && blocked.contains(message.key());
    }
}
