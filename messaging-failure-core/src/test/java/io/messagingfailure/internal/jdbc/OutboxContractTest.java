package io.messagingfailure.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.internal.jdbc.operator.JdbcOutboxOperations;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.port.Transaction;
import io.messagingfailure.internal.relay.OutboxOperations;
import io.messagingfailure.internal.relay.OutboxOperations.Choice;
import io.messagingfailure.internal.relay.OutboxRow;
import io.messagingfailure.internal.relay.OutboxStore;
import io.messagingfailure.internal.relay.OutgoingRecord;
import io.messagingfailure.internal.relay.SendError;
import io.messagingfailure.internal.relay.TopicBacklog;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class OutboxContractTest extends StoreContract {

    private static final Duration LEASE = ofSeconds(10);
    private static final SendError ERROR = new SendError(NOW, "a.TooLarge", "too large");

    private final List<String> wakes = new ArrayList<>();
    private TransactionTemplate transactions;
    private OutboxWriter writer;
    private OutboxStore outbox;

    @BeforeEach
    void openOutbox() {
        pool.setMaximumPoolSize(2);
        transactions = new TransactionTemplate(new JdbcTransactionManager(pool));
        use(JdbcStorage.open(pool, transactions.getTransactionManager(), DEFAULTS, CLOCK));
        writer = storage.outboxWriter("shop", (topic, records) -> wakes.add(topic + " " + records));
        outbox = storage.outbox("shop");
    }

    private static OutgoingRecord record(String key, String value) {
        return new OutgoingRecord("events", null, null, key == null ? null : bytes(key), bytes(value), List.of(), null);
    }

    private void send(String value) {
        writer.add(id -> record("key", value));
    }

    private void commit(OutgoingRecord... records) {
        transactions.executeWithoutResult(status -> Stream.of(records).forEach(record -> writer.add(id -> record)));
    }

    private void in(int propagation, Consumer<TransactionStatus> work) {
        new TransactionTemplate(transactions.getTransactionManager(), new DefaultTransactionDefinition(propagation))
                .executeWithoutResult(work);
    }

    private List<OutboxRow> rows() {
        return outbox.read("events", 10_000, 1 << 30);
    }

    private List<String> values() {
        return values(rows());
    }

    @Test
    void aSendHasTheFateOfItsOwnTransactionOrSavepoint() {
        transactions.executeWithoutResult(outer -> {
            in(PROPAGATION_NESTED, nested -> {
                send("undone first");
                nested.setRollbackOnly();
            });
            send("outer");
            in(PROPAGATION_NESTED, nested -> {
                in(PROPAGATION_NESTED, deeper -> send("undone with its parent"));
                nested.setRollbackOnly();
            });
            in(PROPAGATION_NESTED, nested -> send("nested"));
            Object savepoint = outer.createSavepoint();
            send("undone by hand");
            outer.rollbackToSavepoint(savepoint);
            in(PROPAGATION_REQUIRED, joined -> send("joined"));
            in(PROPAGATION_REQUIRES_NEW, own -> send("own"));
            assertThat(count("messaging_outgoing")).isOne();
        });
        transactions.executeWithoutResult(outer -> {
            send("rolled back");
            in(PROPAGATION_REQUIRES_NEW, own -> send("survivor"));
            outer.setRollbackOnly();
        });

        assertThat(values()).containsExactly("own", "outer", "nested", "joined", "survivor");
        assertThat(wakes).containsExactly("events 1", "events 3", "events 1");
    }

    @Test
    void aCallbackMaySendBeforeTheCommitAndIsRefusedAfterIt() {
        List<Throwable> refusals = new ArrayList<>();
        transactions.executeWithoutResult(status ->
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void beforeCommit(boolean readOnly) {
                        send("before");
                    }

                    @Override
                    public void afterCommit() {
                        refusals.add(catchThrowable(() -> send("late")));
                        in(PROPAGATION_REQUIRES_NEW, own -> send("in its own"));
                    }

                    @Override
                    public void afterCompletion(int outcome) {
                        refusals.add(catchThrowable(() -> send("later")));
                        refusals.add(catchThrowable(() -> in(PROPAGATION_REQUIRED, joined -> send("joined"))));
                    }
                }));

        assertThat(values()).containsExactly("before", "in its own");
        assertThat(refusals).hasSize(3).allMatch(IllegalStateException.class::isInstance);
        assertThat(refusals)
                .allSatisfy(refusal -> assertThat(refusal).hasMessageContainingAll("too late", "BEFORE_COMMIT"));
    }

    @Test
    void aSendThatNoTransactionCouldCommitIsRefusedWithTheReason() {
        TransactionTemplate other = new TransactionTemplate(new JdbcTransactionManager(database.dataSource()));
        TransactionWatch.watch(other.getTransactionManager());
        TransactionTemplate readOnly = new TransactionTemplate(transactions.getTransactionManager());
        readOnly.setReadOnly(true);

        assertThatIllegalStateException()
                .isThrownBy(() -> send("none"))
                .withMessageContainingAll("there is none", "transaction-id-prefix", "JdbcTransactionManager");
        assertThatIllegalStateException()
                .isThrownBy(() -> transactions.executeWithoutResult(
                        outer -> in(PROPAGATION_NOT_SUPPORTED, none -> send("suspended"))))
                .withMessageContaining("there is none");
        assertThatIllegalStateException()
                .isThrownBy(() -> other.executeWithoutResult(status -> {
                    handlerSql.execute("select 1");
                    send("elsewhere");
                }))
                .withMessageContaining("on something else");
        assertThatIllegalStateException()
                .isThrownBy(() -> readOnly.executeWithoutResult(status -> send("read-only")))
                .withMessageContaining("read-only");
        transactions.executeWithoutResult(
                outer -> other.executeWithoutResult(inner -> send("joins the outer, as SQL would")));
        assertThat(values()).containsExactly("joins the outer, as SQL would");
    }

    @Test
    void anInsertThatFailsTakesTheOtherWritesWithIt() {
        outside.execute("drop table messaging_outgoing");

        assertThatThrownBy(() -> transactions.executeWithoutResult(status -> {
                    apply(1);
                    send(SECRET);
                }))
                .isInstanceOf(TransientDataAccessResourceException.class)
                .hasMessageContaining("A table is missing");
        Settlement settlement = next().build();
        Transaction call = store.begin();
        apply(2);
        send(SECRET);
        assertThatThrownBy(() -> call.commit(settlement)).isInstanceOf(StoreException.class);
        assertThat(count("applied")).isZero();
    }

    @Test
    void aCallAnInterceptorAndACopyCommitWithWhatTheStoreWrites() {
        Settlement settlement = next().build();
        for (String value : List.of("settled", "fenced")) {
            Transaction call = store.begin();
            send(value);
            assertThat(call.commit(settlement) == Commit.DONE).isEqualTo(value.equals("settled"));
        }
        Transaction failing = store.begin();
        send("rolled back");
        failing.rollback();
        store = storage.publishingStore("shop", "importer", LEASE, LEASE, letter -> send("copy " + letter.id()));
        settle(next().insert(failed(1)));
        assertThatThrownBy(() -> store.moveToDeadLetters(
                        List.of(failed(1)),
                        letter -> {
                            send("failed interceptor");
                            throw new IllegalStateException();
                        },
                        false))
                .isInstanceOf(StoreException.class);
        List<DeadLetter> stored = store.moveToDeadLetters(
                List.of(failed(1)),
                letter -> {
                    send("interceptor");
                    return letter;
                },
                false);

        assertThat(values())
                .containsExactly(
                        "settled", "interceptor", "copy " + stored.get(0).id());
    }

    @Test
    void theSendsOfACallCostOneStatement() {
        List<String> calls = new ArrayList<>();
        use(open(recording(DataSource.class, pool, calls), DEFAULTS));
        writer = storage.outboxWriter("shop", (topic, records) -> {});
        Settlement settlement = next().build();
        Transaction call = store.begin();
        IntStream.range(0, 500).forEach(i -> send("value " + i));

        calls.clear();
        assertThat(call.commit(settlement)).isEqualTo(Commit.DONE);

        assertThat(calls)
                .doesNotContain("addBatch")
                .filteredOn(text -> text.contains("messaging_outgoing"))
                .hasSize(1);
        assertThat(rows()).hasSize(500);
    }

    /** Notes the SQL that is prepared, and the names of the other methods that are called. */
    private static <T> T recording(Class<T> type, T target, List<String> calls) {
        ProxyFactory proxy = new ProxyFactory(type, (MethodInterceptor) call -> {
            String name = call.getMethod().getName();
            calls.add(name.equals("prepareStatement") ? (String) call.getArguments()[0] : name);
            Object result = call.proceed();
            if (name.equals("prepareStatement")) {
                return recording(PreparedStatement.class, (PreparedStatement) result, calls);
            }
            return target instanceof DataSource && result instanceof Connection connection
                    ? recording(Connection.class, connection, calls)
                    : result;
        });
        proxy.setTarget(target);
        return type.cast(proxy.getProxy());
    }

    @Test
    void rowsComeBackAsTheyWereInOrderAndWithinBothLimits() {
        List<OutgoingRecord> records = new ArrayList<>();
        records.add(new OutgoingRecord("events", 3, 7L, new byte[0], null, List.of(new Header("ü", null)), "importer"));
        records.add(record(null, "x".repeat(5_000)));
        IntStream.range(0, 5_001).forEach(i -> records.add(record("key", "value " + i)));
        commit(records.toArray(OutgoingRecord[]::new));

        List<OutboxRow> rows = rows();
        assertThat(rows.subList(0, 3))
                .map(OutboxRow::record)
                .usingRecursiveComparison()
                .isEqualTo(records.subList(0, 3));
        assertThat(values(rows.subList(1, rows.size())))
                .isEqualTo(records.stream()
                        .skip(1)
                        .map(record -> new String(record.value(), UTF_8))
                        .toList());
        assertThat(outbox.read("events", 3, 1 << 20)).hasSize(3);
        assertThat(outbox.read("events", 3, 1_000)).hasSize(1);
        outbox.remove("events", rows.subList(0, 1));
        assertThat(outbox.read("events", 3, 1_000))
                .map(OutboxRow::id)
                .containsExactly(rows.get(1).id());
        assertThat(outbox.read("Events", 3, 1_000)).isEmpty();
        assertThat(storage.outbox("other").read("events", 3, 1_000)).isEmpty();
    }

    private static List<String> values(List<OutboxRow> rows) {
        return rows.stream().map(row -> new String(row.record().value(), UTF_8)).toList();
    }

    @Test
    void aRefusedRowHoldsOnlyItsKeyUntilAnOperatorDecides() {
        commit(record("a", "a1"), record(null, "none1"), record("b", "b1"), record("a", "a2"), record(null, "none2"));
        List<OutboxRow> rows = rows();
        OutboxOperations operator = new JdbcOutboxOperations(() -> storage, "shop", CLOCK);
        outbox.lease("events", "me", LEASE);
        outbox.refuse(rows.get(0), ERROR);
        outbox.refuse(rows.get(1), ERROR);
        long id = rows.get(0).id();

        assertThat(values()).containsExactly("b1", "none2");
        assertThat(operator.topics()).containsExactly(new TopicBacklog("events", 5, 2, 2, NOW, ERROR));
        assertThat(operator.refused(0, 1).next()).isEqualTo(Long.toString(id));
        assertThat(operator.show(id).behind()).isOne();
        assertThatThrownBy(() ->
                        new JdbcOutboxOperations(() -> storage, "other", CLOCK).discard(new Choice.One(id), "ann"))
                .hasMessageContaining("no refused record");
        assertThat(operator.retry(new Choice.One(id), "ann").count()).isOne();
        assertThat(operator.discard(new Choice.Refused("events"), "ann").count())
                .isOne();
        assertThat(values()).containsExactly("a1", "b1", "a2", "none2");
        assertThat(operator.discard(new Choice.All("events"), "ann").count()).isEqualTo(4);
        assertThat(operator.topics()).isEmpty();
    }

    @Test
    void aRefusedCopyStaysInTheOperatorsHandsWhileItIsTriedAgain() {
        commit(Stream.of("retried", "discarded", "healthy")
                .map(value -> new OutgoingRecord("events", null, null, null, bytes(value), List.of(), "importer"))
                .toArray(OutgoingRecord[]::new));
        List<OutboxRow> rows = rows();
        OutboxOperations operator = new JdbcOutboxOperations(() -> storage, "shop", CLOCK);
        outbox.lease("events", "me", LEASE);
        outbox.refuse(rows.get(0), ERROR);
        outbox.refuse(rows.get(1), ERROR);

        storage.deadLetterCopies("shop").retry("importer", "events", Duration.ZERO);

        assertThat(values()).containsExactly("retried", "discarded", "healthy");
        assertThat(operator.topics()).containsExactly(new TopicBacklog("events", 3, 2, 0, NOW, ERROR));
        assertThat(operator.refused(0, 10).items()).hasSize(2);
        assertThat(operator.show(rows.get(1).id()).refusal().error()).isEqualTo(ERROR);
        assertThat(operator.retry(new Choice.One(rows.get(0).id()), "ann").count())
                .isOne();
        assertThat(operator.discard(new Choice.Refused("events"), "ann").count())
                .isOne();
        assertThat(values()).containsExactly("retried", "healthy");
    }

    @Test
    void aRowThatTookTheIdOfALostCommitIsNeitherDeletedNorRefusedInItsPlace() {
        commit(record("a", "lost"), record("b", "kept"));
        List<OutboxRow> inFlight = rows();
        outside.update(
                "update messaging_outgoing set sent_at = sent_at + 1, record_value = ? where id = ?",
                bytes("new"),
                inFlight.get(0).id());

        outbox.refuse(inFlight.get(0), ERROR);
        outbox.remove("events", inFlight);

        assertThat(values()).containsExactly("new");
    }

    @Test
    void aLeaseEndsWhenItIsReleasedExpiresOrComesFromAWrongClock() {
        commit(record("a", "a1"));
        assertThat(outbox.lease("events", "me", LEASE)).isTrue();
        assertThat(outbox.lease("events", "me", LEASE)).isTrue();
        outbox.release("events", "you");
        assertThat(outbox.lease("events", "you", LEASE)).isFalse();
        assertThat(outbox.lease("others", "you", LEASE)).isTrue();
        outbox.release("events", "me");
        assertThat(outbox.lease("events", "you", LEASE)).isTrue();

        assertThat(after(ofMinutes(9), "renamed").abandoned(ofMinutes(10))).isEmpty();
        assertThat(after(ofMinutes(11), "renamed").abandoned(ofMinutes(10))).containsExactly("shop");
        assertThat(after(LEASE.plusMillis(1), "shop").lease("events", "me", LEASE))
                .isTrue();
        assertThat(after(ofHours(1), "shop").lease("events", "ahead", LEASE)).isTrue();
        assertThat(outbox.lease("events", "me", LEASE)).isTrue();
    }

    private OutboxStore after(Duration time, String name) {
        return JdbcStorage.open(pool, transactions.getTransactionManager(), DEFAULTS, Clock.offset(CLOCK, time))
                .outbox(name);
    }
}
