package io.messagingfailure.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.support.TestDatabase;
import java.net.SocketException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.hibernate.exception.JDBCConnectionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.core.JdbcTemplate;

/** What the real servers and drivers throw, as Spring translates it. */
class SqlFailuresTest {

    private final SoftAssertions softly = new SoftAssertions();

    static Stream<TestDatabase> mySqlDrivers() {
        return TestDatabase.available().stream()
                .filter(database -> database == TestDatabase.MARIADB || database == TestDatabase.MYSQL_DRIVER);
    }

    @AfterEach
    void assertAll() {
        softly.assertAll();
    }

    private void expect(boolean isTransient, ThrowingCallable call) {
        Throwable failure = catchThrowable(call);
        assertThat(failure).isNotNull();
        softly.assertThat(FailureRuleRegistry.isTransient(failure))
                .as(Failures.summary(failure))
                .isEqualTo(isTransient);
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("mySqlDrivers")
    void whatATriggerSignalsIsABadRowUnlessItAsksForARetry(TestDatabase database) {
        try (HikariDataSource pool = database.create().pool(1)) {
            JdbcTemplate jdbc = new JdbcTemplate(pool);
            jdbc.execute("create table orders (id int)");
            for (String signal : List.of(
                    "'45000'",
                    "'45001' set mysql_errno = 30001",
                    "'02000'",
                    "'U0001' set mysql_errno = 5",
                    "'99999'",
                    "'57000'",
                    "'S1000'",
                    "'HY000'",
                    "'70100'",
                    "'40001'")) {
                jdbc.execute("create trigger refuse before insert on orders for each row signal sqlstate " + signal);
                boolean retry = signal.equals("'40001'");

                expect(retry, () -> jdbc.update("insert into orders values (?)", 1));
                expect(
                        retry,
                        () -> jdbc.batchUpdate(
                                "insert into orders values (?)", List.of(new Object[] {1}, new Object[] {2})));
                jdbc.execute("drop trigger refuse");
            }
        }
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("mySqlDrivers")
    void otherFaultsOfARowAreNotTransient(TestDatabase database) {
        try (HikariDataSource pool = database.create().pool(1)) {
            JdbcTemplate jdbc = new JdbcTemplate(pool);
            jdbc.execute("create table orders (id int not null, amount double, size enum('S'), check (id < 9))");
            jdbc.execute("create view small as select id from orders where id < 2 with check option");
            jdbc.execute("create procedure choose(n int) case n when 1 then do 1; end case");

            expect(false, () -> jdbc.update("insert into small values (?)", 5));
            expect(false, () -> jdbc.update("insert into orders (id) values (?)", 9));
            expect(false, () -> jdbc.update("insert into orders (amount) values (?)", 1));
            expect(false, () -> jdbc.update("insert into orders (id, size) values (1, ?)", "XL"));
            expect(false, () -> jdbc.update("insert into orders (id, amount) values (1, ?)", Double.NaN));
            expect(false, () -> jdbc.update("insert into orders (id) values ((select 1 union select ?))", 2));
            expect(false, () -> jdbc.update("call choose(?)", 2));
            expect(false, () -> jdbc.queryForObject("select 'text'", Timestamp.class));
            int limit = jdbc.queryForObject("select @@max_allowed_packet", Integer.class);
            expect(false, () -> jdbc.update("insert into orders (id, size) values (1, ?)", "x".repeat(limit)));
        }
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("mySqlDrivers")
    void locksAndLostConnectionsOfMariaDbAreTransient(TestDatabase database) throws SQLException {
        try (HikariDataSource pool = database.create().pool(2);
                Connection other = pool.getConnection()) {
            JdbcTemplate jdbc = new JdbcTemplate(pool);
            lockARow(jdbc, other);

            expect(true, () -> jdbc.queryForList("select id from orders for update nowait"));
            expect(true, () -> jdbc.execute("kill connection_id()"));
        }
    }

    @Test
    void postgreSqlsRaiseIsABadRowAndItsLockTimeoutIsTransient() throws SQLException {
        try (HikariDataSource pool = TestDatabase.POSTGRESQL.create().pool(2);
                Connection other = pool.getConnection()) {
            JdbcTemplate jdbc = new JdbcTemplate(pool);
            lockARow(jdbc, other);

            expect(false, () -> jdbc.execute("do $$ begin raise exception 'refused'; end $$"));
            expect(false, () -> jdbc.execute("do $$ begin assert false; end $$"));
            expect(false, () -> jdbc.execute("do $$ begin raise sqlstate '45000'; end $$"));
            expect(false, () -> jdbc.execute("do $$ begin raise transaction_integrity_constraint_violation; end $$"));
            expect(true, () -> jdbc.queryForList("select id from orders for update nowait"));
        }
    }

    private static void lockARow(JdbcTemplate jdbc, Connection owner) throws SQLException {
        jdbc.execute("create table orders (id int primary key)");
        jdbc.execute("insert into orders values (1)");
        owner.setAutoCommit(false);
        try (Statement statement = owner.createStatement()) {
            statement.execute("delete from orders");
        }
    }

    /** The pool's exception has the state of the last attempt to connect, whatever that was. */
    @Test
    void aPoolWithNoConnectionIsTransientWhateverItsState() {
        for (String state : List.of("28000", "S1000", "3D000")) {
            SQLException attempt = new SQLTransientConnectionException("", state, 1);

            expect(true, () -> {
                throw new SQLTransientConnectionException("", state, 1, attempt);
            });
            expect(true, () -> {
                throw new CannotGetJdbcConnectionException("", attempt);
            });
        }
    }

    @Test
    void hibernatesWrappersDoNotHideABadRowAndAGeneralErrorDoesNotHideAnOutage() {
        SQLException signal = new SQLTransientConnectionException("", "45000", 1644);

        expect(false, () -> {
            throw new DataAccessResourceFailureException("", new JDBCConnectionException("", signal));
        });
        expect(true, () -> {
            throw new TransientDataAccessResourceException("", new SQLException("", "S1000", new SocketException()));
        });
    }
}
