package io.messagingfailure.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.port.Partition;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Locale;

/** The keys that stand for names in the tables: SHA-256 over each part's length and UTF-8 bytes. They never change. */
final class Hashes {

    private Hashes() {}

    static long partitionId(String group, Partition partition) {
        return firstLong(group, partition.topic(), Integer.toString(partition.number()));
    }

    static long handlerId(String group, String handler) {
        return firstLong(group, handler);
    }

    static long announcementId(String group, String handler, String application) {
        return firstLong(group, handler, application);
    }

    static long causeId(String rootCauseType, String frame) {
        return firstLong(rootCauseType, frame);
    }

    static long kindId(DeadLetter letter) {
        Failure failure = letter.failure();
        return firstLong(
                letter.group(),
                letter.envelope().topic(),
                letter.handler(),
                failure.exceptionType(),
                failure.rootCauseType(),
                failure.frame());
    }

    /** Names the lock that an instance holds while it creates or upgrades these tables. */
    static long schemaId(JdbcSettings settings) {
        return firstLong("schema", settings.tablePrefix().toLowerCase(Locale.ROOT));
    }

    private static long firstLong(String... parts) {
        return ByteBuffer.wrap(sha256(parts)).getLong();
    }

    private static byte[] sha256(String... parts) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            for (String part : parts) {
                byte[] bytes = part.getBytes(UTF_8);
                digest.update(
                        ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
                digest.update(bytes);
            }
            return digest.digest();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
