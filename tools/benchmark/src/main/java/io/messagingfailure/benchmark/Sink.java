package io.messagingfailure.benchmark;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.local.LocalDatabase;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A database with the table that both sides write. The table has no index, so it hides no duplicate and no overhead. */
final class Sink implements AutoCloseable {

    final HikariDataSource pool = new HikariDataSource();
    final JdbcTemplate jdbc = new JdbcTemplate(pool);

    private final LocalDatabase database;

    private Sink(LocalDatabase database, int connections) {
        this.database = database;
        DataSource driver = new DriverManagerDataSource(database.url() + Wire.URL_OPTIONS, database.user(), "");
        pool.setDataSource(Profile.enabled ? Profile.statements.timed(driver) : driver);
        pool.setMaximumPoolSize(connections);
    }

    static Sink create(LocalDatabase database) {
        Sink sink = new Sink(database, 6);
        sink.jdbc.execute("create table orders (arrival bigserial, id int, customer text, amount bigint, note text)");
        sink.jdbc.execute(
                "create table recovered (id int, topic text, part int, position bigint, payload text, failure text)");
        return sink;
    }

    /** The same tables through another pool, all of whose connections are open. */
    Sink withPoolOf(int connections) {
        Sink other = new Sink(database, connections);
        other.jdbc.execute("select 1");
        Progress.await(() -> other.pool.getHikariPoolMXBean().getTotalConnections() == connections);
        return other;
    }

    TransactionTemplate transactions() {
        return new TransactionTemplate(new JdbcTransactionManager(pool));
    }

    /** Runs the action once this thread's transaction has committed, or at once if it has none. */
    static void afterCommit(Runnable action) {
        if (!TransactionSynchronizationManager.isSynchronizationActive()) {
            action.run();
            return;
        }
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                action.run();
            }
        });
    }

    void insert(Order order) {
        jdbc.update(
                "insert into orders (id, customer, amount, note) values (?, ?, ?, ?)",
                order.id(),
                order.customer(),
                order.amount(),
                order.note());
    }

    /** A batch handler's work: one bulk insert. */
    void insert(List<Order> orders) {
        int size = orders.size();
        int[] ids = new int[size];
        String[] customers = new String[size];
        long[] amounts = new long[size];
        String[] notes = new String[size];
        for (int i = 0; i < size; i++) {
            Order order = orders.get(i);
            ids[i] = order.id();
            customers[i] = order.customer();
            amounts[i] = order.amount();
            notes[i] = order.note();
        }
        if (size > 0) {
            jdbc.update(
                    "insert into orders (id, customer, amount, note) select * from unnest(?::int[], ?::text[], ?::bigint[], ?::text[])",
                    ids,
                    customers,
                    amounts,
                    notes);
        }
    }

    long count(String table) {
        return requireNonNull(jdbc.queryForObject("select count(*) from " + table, Long.class));
    }

    void dropStore() {
        jdbc.queryForList("select tablename from pg_tables where tablename like 'messaging%'", String.class)
                .forEach(table -> jdbc.execute("drop table " + table));
    }

    /** Leaves nothing of the last run for the next to pay for. */
    void clear() {
        jdbc.execute("truncate orders, recovered");
        jdbc.execute("checkpoint");
        System.gc();
    }

    List<Integer> ids(String query) {
        return jdbc.query(query, (row, number) -> row.getInt(1));
    }

    /** Throws unless each record had exactly one fate, only poison was dead-lettered, and every key kept its order. */
    void audit(Topic topic, int poisonOneIn, List<Integer> deadLetters) {
        BitSet seen = new BitSet();
        int[] lastOfKey = new int[Arrays.stream(topic.keys()).max().orElse(0) + 1];
        RowCallbackHandler applied = row -> {
            int id = row.getInt(1);
            check(!seen.get(id), "is applied twice", id);
            check(!Order.isPicked(id, poisonOneIn), "is poison, and applied", id);
            check(id >= lastOfKey[topic.keys()[id]], "is out of key order", id);
            seen.set(id);
            lastOfKey[topic.keys()[id]] = id;
        };
        // The driver streams only in a transaction.
        JdbcTemplate streaming = new JdbcTemplate(pool);
        streaming.setFetchSize(50_000);
        transactions()
                .executeWithoutResult(unused -> streaming.query("select id from orders order by arrival", applied));
        for (int id : deadLetters) {
            check(!seen.get(id), "has two fates", id);
            check(Order.isPicked(id, poisonOneIn), "is healthy, and dead-lettered", id);
            seen.set(id);
        }
        check(seen.cardinality() == topic.records(), "is lost", seen.nextClearBit(0));
    }

    /** Throws unless the starter has left nothing of the topic to run again, and its tables have these many rows. */
    void auditStore(Topic topic, long deadLetters, long waiting) {
        List<Long> expected = List.of((long) topic.records(), deadLetters, waiting);
        List<Long> found = List.of(
                requireNonNull(jdbc.queryForObject(
                        "select sum(next_offset) from messaging_position where topic = ?", Long.class, topic.name())),
                count("messaging_dead_letter"),
                count("messaging_inbox"));
        if (!found.equals(expected)) {
            throw new IllegalStateException(
                    "The audit failed: the records below the positions, the dead letters and the inbox rows are "
                            + found + " and not " + expected);
        }
    }

    @Override
    public void close() {
        pool.close();
    }

    static void check(boolean holds, String otherwise, int id) {
        if (!holds) {
            throw new IllegalStateException("The audit failed: record " + id + " " + otherwise);
        }
    }
}
