package io.messagingfailure.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.Transaction;
import io.messagingfailure.internal.relay.OutgoingRecord;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.support.TransactionTemplate;

class JpaContractTest extends StoreContract {

    @Entity(name = "Applied")
    @Table(name = "applied")
    static class Applied {
        @Id
        int id;
    }

    private EntityManagerFactory factory;
    private EntityManager entities;
    private JpaTransactionManager manager;

    @BeforeEach
    void useJpa() {
        useJpa(pool);
    }

    private void useJpa(DataSource source) {
        LocalContainerEntityManagerFactoryBean bean = new LocalContainerEntityManagerFactoryBean();
        bean.setDataSource(source);
        bean.setManagedTypes(PersistenceManagedTypes.of(Applied.class.getName()));
        bean.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        if (kind.isMariaDbServer()) {
            bean.getJpaPropertyMap().put("hibernate.dialect", "org.hibernate.dialect.MariaDBDialect");
        }
        bean.afterPropertiesSet();
        factory = bean.getObject();
        entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
        manager = new JpaTransactionManager(factory);
        use(JdbcStorage.open(source, manager, DEFAULTS, CLOCK));
    }

    @AfterEach
    void closeJpa() {
        factory.close();
    }

    @Test
    void entitiesCommitWithThePositionAndAFailedFlushIsRefusedWithItsCause() {
        assertThat(persist(transaction -> {})).isEqualTo(Commit.DONE);
        Position before = stored();

        assertThat(persist(transaction -> {}))
                .isInstanceOfSatisfying(
                        Commit.Refused.class,
                        refused -> assertThat(refused.cause()).isInstanceOf(DataIntegrityViolationException.class));
        assertThat(stored()).isEqualTo(before);
        assertThat(count("applied")).isOne();
        assertThat(deadLetter(failed(1))).hasSize(1);
    }

    /** Ids are not given back, so one that is still free shows that no insert came before the flush. */
    @Test
    void theOutboxInsertsAfterTheFlushInACallAndOutsideOne() {
        OutboxWriter writer = storage.outboxWriter("shop", (topic, records) -> {});
        Runnable send = () -> writer.add(id -> new OutgoingRecord("events", null, null, null, null, List.of(), null));
        Runnable request = () -> new TransactionTemplate(manager).executeWithoutResult(status -> {
            send.run();
            entities.persist(new Applied());
        });

        request.run();
        assertThatThrownBy(request::run).isInstanceOf(DataIntegrityViolationException.class);
        assertThat(persist(transaction -> send.run())).isInstanceOf(Commit.Refused.class);
        outside.update("delete from applied");
        assertThat(persist(transaction -> send.run())).isEqualTo(Commit.DONE);

        assertThat(outside.queryForList("select id from messaging_outgoing order by id", Long.class))
                .containsExactly(1L, 2L);
    }

    @Test
    void aFlushOnALostConnectionSaysThatItWasLost() {
        assertThat(persist(Transaction::abort))
                .isInstanceOfSatisfying(
                        Commit.Refused.class,
                        refused -> assertThat(refused.connectionLost()).isTrue());
        assertThat(persist(transaction -> {})).isEqualTo(Commit.DONE);
    }

    @Test
    void behindALazyProxyACallConnectsAtItsFirstStatement() {
        assertThat(JdbcStorage.connectsLate(pool, new JpaTransactionManager(factory)))
                .isFalse();
        factory.close();
        DataSource lazy = new LazyConnectionDataSourceProxy(pool);
        useJpa(lazy);
        assertThat(JdbcStorage.connectsLate(lazy, new JpaTransactionManager(factory)))
                .isTrue();
        Runnable noneIsHeld = () ->
                assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();

        Transaction unused = store.begin();
        assertThat(unused.rollback()).isTrue();
        Transaction rolledBack = store.begin();
        new JdbcTemplate(lazy).update("insert into applied (id) values (7)");
        assertThat(rolledBack.rollback()).isTrue();
        assertThat(persist(transaction -> noneIsHeld.run())).isEqualTo(Commit.DONE);
        assertThat(persist(transaction -> {})).isInstanceOf(Commit.Refused.class);

        Settlement settlement = next().build();
        assertThat(store.begin().commit(settlement)).isEqualTo(Commit.DONE);
        assertThat(deadLetter(failed(1))).hasSize(1);
        assertThat(count("applied")).isOne();
        noneIsHeld.run();
    }

    private Commit persist(Consumer<Transaction> beforeCommit) {
        Settlement settlement = next().build();
        Transaction transaction = store.begin();
        entities.persist(new Applied());
        beforeCommit.accept(transaction);
        return transaction.commit(settlement);
    }
}
