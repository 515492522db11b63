package io.messagingfailure.e2e;

import io.messagingfailure.ApplyItemException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** One call of a {@link Scenario}'s handler. */
record Delivery(List<ConsumerRecord<String, String>> records, ApplicationContext context) {

    private static final AtomicLong WRITES = new AtomicLong();

    /** Which start of the application this is, from one. */
    int instance() {
        return context.getEnvironment().getRequiredProperty("instance", Integer.class);
    }

    JdbcTemplate jdbc() {
        return context.getBean(JdbcTemplate.class);
    }

    List<String> values() {
        return records.stream().map(ConsumerRecord::value).toList();
    }

    List<ConsumerRecord<String, String>> startingWith(String prefix) {
        return records.stream()
                .filter(record -> record.value() != null && record.value().startsWith(prefix))
                .toList();
    }

    boolean has(String prefix) {
        return !startingWith(prefix).isEmpty();
    }

    /** Adds a row to the table {@code applied}, which shows every write that commits, a repeated one too. */
    void write(String value) {
        jdbc().update("insert into applied (n, item) values (?, ?)", nextWrite(), value);
    }

    void writeAll() {
        values().forEach(this::write);
    }

    /** Writes every value, and then names those that start with "poison". */
    void writeAllAndNamePoison() {
        writeAll();
        if (has("poison")) {
            throw ApplyItemException.deadLetterAndReplayOthers(startingWith("poison"));
        }
    }

    static long nextWrite() {
        return WRITES.incrementAndGet();
    }
}
