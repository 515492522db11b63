package io.messagingfailure.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.Transaction;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** A call has no connection until its first statement, and Spring's ways into its transaction work all the same. */
class LateConnectionContractTest extends StoreContract {

    @Test
    void everyWayIntoTheTransactionTakesTheOneConnectionLate() {
        pool.setMaximumPoolSize(2);
        List<Runnable> ways = List.of(
                () -> apply(1),
                () -> JdbcClient.create(pool)
                        .sql("insert into applied (id) values (1)")
                        .update(),
                () -> new JdbcTemplate(new TransactionAwareDataSourceProxy(pool))
                        .update("insert into applied (id) values (1)"),
                () -> inner(TransactionDefinition.PROPAGATION_REQUIRED, () -> apply(1)),
                () -> inner(TransactionDefinition.PROPAGATION_NESTED, () -> apply(1)));
        for (Runnable way : ways) {
            for (boolean commits : new boolean[] {false, true}) {
                Settlement settlement = next().build();
                AtomicInteger waits = new AtomicInteger();
                Transaction transaction = store.begin();
                transaction.reportWaits(new Transaction.Waiting() {
                    @Override
                    public void waitEnds() {
                        waits.incrementAndGet();
                    }
                });
                inner(TransactionDefinition.PROPAGATION_REQUIRED, () -> {});
                assertThat(waits).hasValue(0);
                way.run();
                assertThat(waits).hasValue(1);
                if (commits) {
                    assertThat(transaction.commit(settlement)).isEqualTo(Commit.DONE);
                }
                transaction.rollback();
                assertThat(handlerSql.update("delete from applied")).isEqualTo(commits ? 1 : 0);
            }
        }

        Settlement settlement = next().build();
        Transaction transaction = store.begin();
        inner(TransactionDefinition.PROPAGATION_REQUIRES_NEW, () -> apply(1));
        assertThat(catchThrowable(() -> inner(TransactionDefinition.PROPAGATION_NESTED, () -> {
                    apply(2);
                    apply(1);
                })))
                .isNotNull();
        apply(3);
        assertThat(transaction.commit(settlement)).isEqualTo(Commit.DONE);
        assertThat(outside.queryForList("select id from applied order by id", Integer.class))
                .containsExactly(1, 3);
    }

    @Test
    void aLazyProxyOfTheApplicationsChangesNothing() {
        DataSource lazy = new LazyConnectionDataSourceProxy(pool);
        use(open(lazy, DEFAULTS));
        handlerSql.setDataSource(lazy);
        Settlement settlement = next().build();
        for (Commit expected : List.of(Commit.DONE, Commit.FENCED)) {
            Transaction transaction = store.begin();
            apply(expected.equals(Commit.DONE) ? 1 : 2);
            assertThat(transaction.commit(settlement)).isEqualTo(expected);
        }
        assertThat(count("applied")).isOne();
    }

    private void inner(int propagation, Runnable work) {
        TransactionTemplate template = new TransactionTemplate(new DataSourceTransactionManager(pool));
        template.setPropagationBehavior(propagation);
        template.executeWithoutResult(status -> work.run());
    }
}
