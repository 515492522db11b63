package io.messagingfailure.internal.settle;

import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.port.FailedKey;
import io.messagingfailure.internal.port.LaneContext;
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
 * Keeps a replay from putting old state over new. A dead letter is overtaken once a later message of its key has taken
 * effect. The store has a {@link FailedKey} for those that are not, which is written by the settlement in which a
 * message fails for good, and is narrowed or deleted by the one in which a later message takes effect.
 */
public final class Overtaking {

    private record Key(Partition partition, long hash) {

        static @Nullable Key of(Message message) {
            return message.row.envelope().key() == null ? null : new Key(message.partition, message.keyHash());
        }
    }

    private static final int MAX_ROWS_KEPT = 20_000;

    private final LaneContext context;
    private final FailedKeyIndex index = new FailedKeyIndex();

    /** The committed rows of the batch's keys, and some of earlier batches. An operator may have deleted any. */
    private final Map<Key, FailedKey> rows = new HashMap<>();

    /** The batch's replays that were asked for even if they are overtaken. */
    private final Set<Long> insistedOn = new HashSet<>();

    /** False if no key of the batch has a row, which is the usual case. */
    private boolean batchHasRows;

    public Overtaking(LaneContext context) {
        this.context = context;
    }

    public void claimed(Partition partition) {
        context.store().scanFailedKeys(partition, hash -> index.add(partition, hash));
    }

    public void forget(Partition partition) {
        index.forget(partition);
        rows.keySet().removeIf(key -> key.partition().equals(partition));
    }

    /** Reads the rows that a batch may change, whenever the lane turns to it from another. It asks the store only about keys that may have one. */
    public void lookUp(List<Message> batch) {
        batchHasRows = false;
        insistedOn.clear();
        if (rows.size() > MAX_ROWS_KEPT) {
            rows.clear();
        }
        if (index.isEmpty()) {
            return;
        }
        // Each key's bytes are a miss in the processor's cache. In a short loop of their own, the misses overlap.
        batch.forEach(Message::keyHash);
        Map<Partition, Set<Long>> unread = new TreeMap<>();
        for (Message winner : batch) {
            for (Message message : winner.members()) {
                boolean hit = index.mayContain(message.partition, message.keyHash());
                batchHasRows |= hit;
                if (hit && !rows.containsKey(Key.of(message))) {
                    unread.computeIfAbsent(message.partition, absent -> new HashSet<>())
                            .add(message.keyHash());
                }
            }
        }
        unread.forEach((partition, hashes) -> {
            for (FailedKey row : context.store().failedKeys(partition, hashes)) {
                rows.put(new Key(partition, row.keyHash()), row);
                hashes.remove(row.keyHash());
            }
            // The dead letters of the rest were discarded or purged.
            hashes.forEach(hash -> index.remove(partition, hash));
        });
    }

    /** The replays that must not run. Any call of the batch may have overtaken some. */
    public Judgement skipped(List<Message> batch) {
        Map<Message, Verdict> skipped = new LinkedHashMap<>();
        for (Message replay : context.settings().replayOvertaken() ? List.<Message>of() : batch) {
            Key key = replay.isReplay() && replay.isUndecided() ? Key.of(replay) : null;
            FailedKey row = key == null ? null : rows.get(key);
            if (key != null && (row == null || replay.row.seq() < row.firstSeq()) && !isInsistedOn(replay)) {
                skipped.put(replay, Verdict.OVERTAKEN);
            }
        }
        if (!skipped.isEmpty()) {
            List<Long> ids = skipped.keySet().stream()
                    .map(replay -> replay.row.deadLetterId())
                    .toList();
            insistedOn.addAll(context.store().includingOvertaken(ids));
            skipped.keySet().removeIf(this::isInsistedOn);
        }
        return new Judgement.Decided(skipped);
    }

    private boolean isInsistedOn(Message replay) {
        return insistedOn.contains(replay.row.deadLetterId());
    }

    Update update() {
        return new Update(rows, batchHasRows);
    }

    /** An update of these messages alone, which another thread may fill in. Nothing else may change their keys meanwhile. */
    Update updateOf(List<Message> messages) {
        Map<Key, FailedKey> own = new HashMap<>();
        for (Message winner : batchHasRows ? messages : List.<Message>of()) {
            for (Message message : winner.members()) {
                Key key = Key.of(message);
                FailedKey row = rows.get(key);
                if (key != null && row != null) {
                    own.put(key, row);
                }
            }
        }
        return new Update(own, !own.isEmpty());
    }

    /** What one settlement does to the failed keys. Nothing of the lane's changes before {@link #committed()}. */
    final class Update {

        /** A null stands for a row that is gone. */
        private final Map<Key, @Nullable FailedKey> changed = new LinkedHashMap<>();

        private final Map<Key, FailedKey> before;
        private final boolean hasRows;

        private Update(Map<Key, FailedKey> before, boolean hasRows) {
            this.before = before;
            this.hasRows = hasRows;
        }

        /** The message has failed for good. A replay that fails again stays as overtaken as it was. */
        void failed(Message message) {
            Key key = Key.of(message);
            if (key != null && !message.isReplay()) {
                FailedKey row = changed.getOrDefault(key, before.get(key));
                long seq = message.row.seq();
                long first = row == null ? seq : Math.min(row.firstSeq(), seq);
                long last = row == null ? seq : Math.max(row.lastSeq(), seq);
                changed.put(key, new FailedKey(key.partition(), key.hash(), first, last));
            }
        }

        /** A message that was dropped overtakes nothing, but it may have been the key's first dead letter. */
        void finished(Message winner, boolean tookEffect) {
            for (Message message : hasRows || !changed.isEmpty() ? winner.members() : List.<Message>of()) {
                Key key = Key.of(message);
                FailedKey row = changed.getOrDefault(key, before.get(key));
                long seq = message.row.seq();
                if (key != null && row != null && (tookEffect ? seq >= row.firstSeq() : seq == row.firstSeq())) {
                    FailedKey narrowed = new FailedKey(row.partition(), row.keyHash(), seq + 1, row.lastSeq());
                    changed.put(key, seq >= row.lastSeq() ? null : narrowed);
                }
            }
        }

        FailedKey.Changes changes() {
            FailedKey.Changes changes = new FailedKey.Changes(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
            changed.forEach((key, row) -> {
                FailedKey old = before.get(key);
                if (row != null) {
                    (old == null ? changes.inserted() : changes.replaced()).add(row);
                } else if (old != null) {
                    changes.deleted().add(old);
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
