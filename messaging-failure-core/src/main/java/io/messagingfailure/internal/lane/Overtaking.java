package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.port.FailedKey;
import io.messagingfailure.internal.port.Partition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The step that keeps a replay from putting old state over new. A dead letter is overtaken once a later message of its
 * key has taken effect. The store has a {@link FailedKey} for those that are not, which is written by the settlement in
 * which a message fails for good, and is narrowed or deleted by the one in which a later message takes effect.
 */
final class Overtaking {

    /** How a message has ended. */
    enum Ending {
        TOOK_EFFECT,
        DROPPED,
        FAILED_FOR_GOOD
    }

    private record Key(Partition partition, long hash) {

        static @Nullable Key of(Message message) {
            return message.envelope.key() == null ? null : new Key(message.partition, message.keyHash());
        }

        static Key of(FailedKey row) {
            return new Key(row.partition(), row.keyHash());
        }
    }

    private static final int MAX_ROWS_KEPT = 20_000;

    private final LaneContext context;
    private final FailedKeyIndex index = new FailedKeyIndex();

    /** The committed rows of the batch's keys, and some of earlier batches. An operator may have deleted any. */
    private final Map<Key, FailedKey> rows = new HashMap<>();

    /** False if no key of the batch has a row, which is the usual case. */
    private boolean batchHasRows;

    Overtaking(LaneContext context) {
        this.context = context;
    }

    void claimed(Partition partition) {
        context.store().scanFailedKeys(partition, hash -> index.add(partition, hash));
    }

    void forget(Partition partition) {
        index.forget(partition);
        rows.keySet().removeIf(key -> key.partition().equals(partition));
    }

    /** Reads the rows that a new batch may change. It asks the store only about keys that may have one. */
    void lookUp(Batch batch) {
        batchHasRows = false;
        if (rows.size() > MAX_ROWS_KEPT) {
            rows.clear();
        }
        if (index.isEmpty()) {
            return;
        }
        // Each key's bytes are a miss in the processor's cache. In a short loop of their own, the misses overlap.
        batch.open.forEach(Message::keyHash);
        Map<Partition, Set<Long>> hits = new TreeMap<>();
        for (Message message : batch.open) {
            noteHit(message, hits);
            for (int i = 0; i < message.superseded.size(); i++) {
                noteHit(message.superseded.get(i), hits);
            }
        }
        hits.forEach(this::read);
    }

    private void noteHit(Message message, Map<Partition, Set<Long>> toRead) {
        if (index.mayContain(message.partition, message.keyHash())) {
            batchHasRows = true;
            if (!rows.containsKey(new Key(message.partition, message.keyHash()))) {
                toRead.computeIfAbsent(message.partition, absent -> new HashSet<>())
                        .add(message.keyHash());
            }
        }
    }

    private void read(Partition partition, Set<Long> hashes) {
        for (FailedKey row : context.store().failedKeys(partition, hashes)) {
            rows.put(Key.of(row), row);
            hashes.remove(row.keyHash());
        }
        // The dead letters of the rest were discarded or purged.
        hashes.forEach(hash -> index.remove(partition, hash));
    }

    /** Gives their verdict to the replays that must not run. Any call of the batch may have overtaken some. */
    void skipOvertaken(Batch batch) {
        if (context.settings().replayOvertaken()) {
            return;
        }
        List<Message> overtaken = new ArrayList<>();
        for (Message message : batch.open) {
            if (message.isReplay() && message.verdict == null && !message.includesOvertaken && isOvertaken(message)) {
                overtaken.add(message);
            }
        }
        if (overtaken.isEmpty()) {
            return;
        }
        Set<Long> included = context.store()
                .includingOvertaken(
                        overtaken.stream().map(replay -> replay.deadLetterId).toList());
        for (Message replay : overtaken) {
            replay.includesOvertaken = included.contains(replay.deadLetterId);
            replay.verdict = replay.includesOvertaken ? null : Verdict.OVERTAKEN;
        }
    }

    private boolean isOvertaken(Message replay) {
        Key key = Key.of(replay);
        FailedKey row = rows.get(key);
        return key != null && (row == null || replay.seq < row.firstSeq());
    }

    /** Begins to work out what one settlement does to the failed keys. */
    Update update() {
        return new Update();
    }

    /** The changes of one settlement. Nothing of the lane's changes before {@link #committed()}. */
    final class Update {

        /** A null stands for a row that is gone. */
        private final Map<Key, @Nullable FailedKey> changed = new LinkedHashMap<>();

        /** Takes the messages of each key in their order. */
        void ended(Message message, Ending ending) {
            if (ending == Ending.FAILED_FOR_GOOD) {
                failed(message);
            } else if (batchHasRows || !changed.isEmpty()) {
                message.members().forEach(member -> finished(member, ending == Ending.TOOK_EFFECT));
            }
        }

        /** A replay that fails again stays as overtaken as it was. */
        private void failed(Message message) {
            Key key = Key.of(message);
            if (key != null && !message.isReplay()) {
                FailedKey row = current(key);
                long first = row == null ? message.seq : Math.min(row.firstSeq(), message.seq);
                long last = row == null ? message.seq : Math.max(row.lastSeq(), message.seq);
                changed.put(key, new FailedKey(key.partition(), key.hash(), first, last));
            }
        }

        /** A message that was dropped overtakes nothing, but it may have been the key's first dead letter. */
        private void finished(Message message, boolean tookEffect) {
            Key key = Key.of(message);
            FailedKey row = key == null ? null : current(key);
            if (row != null && (tookEffect ? message.seq >= row.firstSeq() : message.seq == row.firstSeq())) {
                changed.put(
                        Key.of(row),
                        message.seq >= row.lastSeq()
                                ? null
                                : new FailedKey(row.partition(), row.keyHash(), message.seq + 1, row.lastSeq()));
            }
        }

        private @Nullable FailedKey current(Key key) {
            return changed.containsKey(key) ? changed.get(key) : rows.get(key);
        }

        FailedKey.Changes changes() {
            if (changed.isEmpty()) {
                return FailedKey.Changes.NONE;
            }
            FailedKey.Changes changes = new FailedKey.Changes(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
            changed.forEach((key, row) -> {
                FailedKey before = rows.get(key);
                if (row != null) {
                    (before == null ? changes.inserted() : changes.replaced()).add(row);
                } else if (before != null) {
                    changes.deleted().add(before);
                }
            });
            return changes;
        }

        void committed() {
            changed.forEach((key, row) -> {
                if (row == null) {
                    rows.remove(key);
                    index.remove(key.partition(), key.hash());
                } else {
                    batchHasRows = true;
                    rows.put(key, row);
                    index.add(key.partition(), key.hash());
                }
            });
        }
    }
}
