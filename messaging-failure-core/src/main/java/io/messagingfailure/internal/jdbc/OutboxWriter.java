package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.Columns.Type.BIGINT;
import static io.messagingfailure.internal.jdbc.Columns.Type.BYTEA;
import static io.messagingfailure.internal.jdbc.Columns.Type.INTEGER;
import static io.messagingfailure.internal.jdbc.Columns.Type.TEXT;

import io.messagingfailure.internal.port.KeyHash;
import io.messagingfailure.internal.relay.OutgoingRecord;
import java.time.Clock;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;

/** The way into one application's outbox. It is safe for many threads. */
public final class OutboxWriter {

    private static final long STATEMENT_BYTES = 4 << 20;
    private static final int STATEMENT_ROWS = 5_000;

    /** Up to this size a record is not worth asking the server for its limit. */
    private static final long SMALL_RECORD = 256 << 10;

    private final Database database;
    private final Clock clock;
    private final ObjLongConsumer<String> onCommit;
    private final Columns<OutgoingRecord> columns;

    OutboxWriter(Database database, Clock clock, String outbox, ObjLongConsumer<String> onCommit) {
        this.database = database;
        this.clock = clock;
        this.onCommit = onCommit;
        this.columns = new Columns<OutgoingRecord>()
                .with("outbox", TEXT, record -> outbox)
                .with("topic", TEXT, OutgoingRecord::topic)
                .with("partition_no", INTEGER, OutgoingRecord::partition)
                .with("record_timestamp", BIGINT, OutgoingRecord::timestamp)
                .with("dead_letter_of", TEXT, OutgoingRecord::deadLetterOf)
                .with("key_hash", BIGINT, record -> keyHash(outbox, record))
                .with("size", BIGINT, OutgoingRecord::size)
                .with("record_key", BYTEA, OutgoingRecord::key)
                .with("record_value", BYTEA, OutgoingRecord::value)
                .with("headers", BYTEA, record -> HeaderBytes.encode(record.headers()));
    }

    /** A record that keeps no order gets a hash that no other has. */
    private static long keyHash(String outbox, OutgoingRecord record) {
        byte[] key = record.key();
        return key == null || record.deadLetterOf() != null
                ? ThreadLocalRandom.current().nextLong()
                : KeyHash.ofPresent(key)
                        ^ (((long) outbox.hashCode() << Integer.SIZE)
                                + record.topic().hashCode());
    }

    /**
     * Adds a record to the thread's transaction. That costs no statement yet.
     *
     * @param record is given the message id
     * @throws IllegalStateException if there is no transaction that could commit it
     */
    public void add(Function<UUID, OutgoingRecord> record) {
        PendingSends sends = PendingSends.require(database.connections().dataSource());
        sends.add(this, record.apply(sends.nextId()));
    }

    /** Whether the server takes a statement with this record, which escaping can double. */
    public boolean fits(OutgoingRecord record) {
        return record.size() <= SMALL_RECORD
                || 2 * record.size() <= database.dialect().maxAllowedPacket();
    }

    void insert(List<OutgoingRecord> records) {
        long now = clock.millis();
        Columns<OutgoingRecord> all = columns.with("sent_at", BIGINT, record -> now);
        int from = 0;
        long bytes = 0;
        for (int i = 0; i < records.size(); i++) {
            long size = records.get(i).size();
            if (i > from && (bytes + size > STATEMENT_BYTES || i - from == STATEMENT_ROWS)) {
                database.bulk().insertTogether("{outgoing}", all, records.subList(from, i));
                from = i;
                bytes = 0;
            }
            bytes += size;
        }
        database.bulk().insertTogether("{outgoing}", all, records.subList(from, records.size()));
    }

    void committed(List<OutgoingRecord> records) {
        records.stream()
                .collect(Collectors.groupingBy(OutgoingRecord::topic, Collectors.counting()))
                .forEach(onCommit::accept);
    }
}
