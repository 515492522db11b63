package io.messagingfailure.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.util.Objects.requireNonNull;

import io.messagingfailure.faults.app.EffectLog;
import io.messagingfailure.local.LocalDatabase;
import io.messagingfailure.outbox.Outbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** One workload with a topic, a database and applications of its own. */
final class Scenario implements AutoCloseable {

    private static final Duration POLL = ofMillis(250);

    private static final String EVENTS = "events";

    private final Servers servers;
    private final Workload workload;
    private final Topic topic;
    private final LocalDatabase database;
    private final JdbcTemplate jdbc;
    private final EffectLog effects;
    private final OffsetWatch offsetWatch = new OffsetWatch();
    private final Path directory;
    private final Path failedOnce;
    private final Path outage;
    private final List<String> properties;
    private final List<Application> applications = new ArrayList<>();
    private @Nullable EventAudit events;

    Scenario(Servers servers, String name, Workload workload, int partitions) throws IOException {
        database = servers.createDatabase();
        this.servers = servers;
        this.workload = workload;
        topic = new Topic(servers, name, workload, partitions);
        directory = servers.directory().resolve(name);
        failedOnce = Files.createDirectories(directory.resolve("failed-once"));
        outage = directory.resolve("outage");
        Path effectFile = Files.createFile(directory.resolve("effects"));
        effects = new EffectLog(effectFile);
        jdbc = new JdbcTemplate(new DriverManagerDataSource(database.url(), database.user(), database.password()));
        // The id has no unique key, which would hide a duplicate. The serial gives the order of writing.
        jdbc.execute("create table applied (written serial, id integer not null, call_at bigint not null)");
        properties = List.of(
                "trial.topic=" + name,
                "trial.failed-once=" + failedOnce.toUri(),
                "trial.effects=" + effectFile.toUri(),
                "trial.outage=" + outage.toUri(),
                "spring.kafka.bootstrap-servers=" + servers.bootstrapServers(),
                "spring.kafka.consumer.group-id=" + name,
                "spring.datasource.url=" + database.url(),
                "spring.datasource.username=" + database.user(),
                "spring.datasource.password=" + database.password());
    }

    Topic topic() {
        return topic;
    }

    LocalDatabase database() {
        return database;
    }

    EffectLog effects() {
        return effects;
    }

    /** An application that is not yet started. Each further property is {@code name=value}; a name's last one wins. */
    Application application(String name, List<String> jvmOptions, String... further) throws IOException {
        Map<String, String> byName = new LinkedHashMap<>();
        Stream.concat(properties.stream(), Stream.of(further))
                .forEach(property -> byName.put(property.substring(0, property.indexOf('=')), property));
        Application application = new Application(name, directory, effects, jvmOptions, List.copyOf(byName.values()));
        applications.add(application);
        return application;
    }

    /** Creates the topic for the events that the handler is to send, and returns the property that names it. */
    String expectEvents(int partitions) {
        servers.createTopic(EVENTS, partitions);
        events = new EventAudit(workload);
        return "trial.events=" + EVENTS;
    }

    /** Says that the database has lost commits since this time. */
    void noteLostCommits(long sinceMillis) {
        if (events != null) {
            events.lostCommits(sinceMillis, System.currentTimeMillis());
        }
    }

    /** The process that holds the lease on the events, if one does and the database answers. */
    Optional<Long> relay() {
        try {
            return jdbc
                    .queryForList("select holder from messaging_outgoing_topic where holder is not null", String.class)
                    .stream()
                    .map(holder -> Long.valueOf(requireNonNull(holder).substring(0, holder.indexOf(' '))))
                    .findFirst();
        } catch (DataAccessException down) {
            return Optional.empty();
        }
    }

    boolean isOutboxEmpty() {
        try {
            return rows("messaging_outgoing") == 0;
        } catch (DataAccessException down) {
            return false;
        }
    }

    /** Makes every call of the handler fail, with an exception that no rule knows. */
    void beginOutage() throws IOException {
        Files.createFile(outage);
    }

    void endOutage() throws IOException {
        Files.delete(outage);
    }

    long inboxRows() {
        return rows("messaging_inbox");
    }

    long appliedRows() {
        return rows("applied");
    }

    private long rows(String table) {
        return requireNonNull(jdbc.queryForObject("select count(*) from " + table, Long.class));
    }

    OffsetWatch offsetWatch() {
        return offsetWatch;
    }

    /** Compares the group's offsets with the positions, if both servers answer. */
    void watchOffsets() {
        try {
            offsetWatch.look(topic::offsets, this::positions);
        } catch (DataAccessException | CompletionException down) {
            // The next look follows soon.
        }
    }

    private Map<Integer, Long> positions() {
        Map<Integer, Long> positions = new HashMap<>();
        jdbc.query("select partition_no, next_offset from messaging_position", (RowCallbackHandler)
                row -> positions.put(row.getInt(1), row.getLong(2)));
        return positions;
    }

    /** Those of the first {@code sent} records that no retry of their key holds back, and that are not applied yet. */
    BitSet notYetApplied(int sent) {
        BitSet open = workload.unhindered(sent);
        jdbc.query("select id from applied", (RowCallbackHandler) row -> open.clear(row.getInt(1)));
        return open;
    }

    /** The flaky records that have failed alone. */
    long retried() throws IOException {
        try (Stream<Path> notes = Files.list(failedOnce)) {
            return notes.count();
        }
    }

    /**
     * Waits until the work is done or has stalled, stops the applications, and audits.
     *
     * @param supervise runs again and again during the wait
     * @return the audit's totals
     * @throws RunFailedException if the audit finds a violation
     */
    Audit.Totals finish(Runnable supervise) throws IOException {
        long least = Long.MAX_VALUE;
        Instant progressAt = Instant.now();
        while (least > 0 && Instant.now().isBefore(progressAt.plus(Progress.PATIENCE))) {
            Progress.pause(POLL);
            supervise.run();
            long left = workLeft();
            if (left < least) {
                least = left;
                progressAt = Instant.now();
            }
        }
        applications.forEach(Application::beginStop);
        Progress.await(
                "the applications to stop",
                ofMillis(20),
                () -> applications.stream().noneMatch(Application::isAlive));
        Audit audit = audit();
        if (least > 0) {
            audit.add(Audit.Violation.STALL, "no progress for " + Progress.PATIENCE.toSeconds() + " s");
        }
        return audit.pass();
    }

    /** A record in Kafka weighs more than a row in the inbox, so that the move from one to the other is progress. */
    private long workLeft() {
        long lag = topic.offsets().stream()
                .mapToLong(offsets -> Math.abs(offsets.end() - offsets.committed()))
                .sum();
        // Until something is committed, the starter's tables may not exist.
        long left = 2 * lag + (lag == workload.size() ? 0 : inboxRows());
        // After lost commits, Kafka's offsets are ahead of the database until a lane notices.
        return left > 0
                ? left
                : Math.max(0, workload.size() - appliedRows() - rows("messaging_dead_letter"))
                        + rows("messaging_outgoing");
    }

    private Audit audit() throws IOException {
        Audit audit = new Audit(workload);
        jdbc.query("select id from applied order by written", (RowCallbackHandler) row -> audit.applied(row.getInt(1)));
        jdbc.query("select record_key, record_value from messaging_dead_letter", (RowCallbackHandler)
                row -> audit.deadLetter(row.getBytes(1), row.getBytes(2)));
        effects.read(audit);
        if (events != null) {
            auditEvents(events, audit);
        }
        offsetWatch.reportTo(audit);
        audit.inbox(inboxRows());
        topic.offsets().forEach(offsets -> audit.offset(offsets.partition(), offsets.committed(), offsets.end()));
        return audit;
    }

    private void auditEvents(EventAudit sent, Audit audit) {
        jdbc.query("select id, call_at from applied", (RowCallbackHandler)
                row -> sent.committed(row.getInt(1), row.getLong(2)));
        try (var consumer = new KafkaConsumer<>(
                Map.<String, Object>of("bootstrap.servers", servers.bootstrapServers()),
                new StringDeserializer(),
                new StringDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(EVENTS).stream()
                    .map(each -> new TopicPartition(EVENTS, each.partition()))
                    .toList();
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            Progress.await("the events", Duration.ZERO, () -> {
                for (var event : consumer.poll(POLL)) {
                    String[] words = event.value().split(" ", -1);
                    sent.published(
                            Integer.parseInt(words[0]),
                            Long.parseLong(words[1]),
                            new String(
                                    event.headers()
                                            .lastHeader(Outbox.MESSAGE_ID)
                                            .value(),
                                    UTF_8),
                            audit);
                }
                return ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
            });
        }
        Progress.say("The outbox published %s", sent.finish(audit));
    }

    @Override
    public void close() {
        applications.forEach(Application::close);
        topic.close();
    }
}
