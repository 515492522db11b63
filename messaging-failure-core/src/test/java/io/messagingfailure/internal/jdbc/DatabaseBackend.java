package io.messagingfailure.internal.jdbc;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.Store;
import io.messagingfailure.support.StoreBackend;
import io.messagingfailure.support.TestDatabase;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.JdbcTemplate;

/** A fresh database behind a pool of one. */
final class DatabaseBackend implements StoreBackend {

    private final TestDatabase.Fresh database;
    private final HikariDataSource pool;
    private final JdbcTemplate sql;
    private final JdbcStorage storage;

    DatabaseBackend(TestDatabase kind) {
        database = kind.create();
        pool = database.pool(1);
        sql = new JdbcTemplate(pool);
        sql.execute("create table applied (id integer primary key)");
        storage = StoreContract.open(pool, StoreContract.DEFAULTS);
    }

    @Override
    public Store store() {
        return storage.store(GROUP, HANDLER, ofMinutes(1), ofHours(1));
    }

    @Override
    public Positions positions() {
        return storage.positions(GROUP);
    }

    @Override
    public Positions rival() {
        return StoreContract.open(database.dataSource(), StoreContract.DEFAULTS).positions(GROUP);
    }

    @Override
    public void apply(int id) {
        sql.update("insert into applied (id) values (?)", id);
    }

    @Override
    public List<Integer> applied() {
        return sql.queryForList("select id from applied order by id", Integer.class);
    }

    @Override
    public List<DeadLetter> deadLetters() {
        return sql.query(
                "select * from messaging_dead_letter order by seq",
                (row, n) -> new DeadLetter(
                        row.getLong("id"),
                        row.getString("handler"),
                        row.getString("group_id"),
                        RecordColumns.envelope(row),
                        row.getInt("attempts"),
                        RecordColumns.failure(row)));
    }

    @Override
    public void queue(List<DeadLetter> letters, boolean includeOvertaken) {
        StoreContract.queue(
                sql,
                letters.stream().map(letter -> "" + letter.id()).collect(Collectors.joining(", ", "id in (", ")")));
        sql.update("update messaging_replay set include_overtaken = ?", includeOvertaken);
    }

    @Override
    public void deleteDeadLetters() {
        sql.update("delete from messaging_dead_letter");
    }

    @Override
    public long revision() {
        return storage.control(GROUP, HANDLER).revision();
    }

    @Override
    public void close() {
        StoreContract.closeUnused(pool);
    }
}
