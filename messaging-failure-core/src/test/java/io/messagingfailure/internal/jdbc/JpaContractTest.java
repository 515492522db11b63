package io.messagingfailure.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.Transaction;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

class JpaContractTest extends StoreContract {

    @Entity(name = "Applied")
    @Table(name = "applied")
    static class Applied {
        @Id
        int id;
    }

    private EntityManagerFactory factory;
    private EntityManager entities;

    @BeforeEach
    void useJpa() {
        LocalContainerEntityManagerFactoryBean bean = new LocalContainerEntityManagerFactoryBean();
        bean.setDataSource(pool);
        bean.setManagedTypes(PersistenceManagedTypes.of(Applied.class.getName()));
        bean.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        if (kind.isMariaDbServer()) {
            bean.getJpaPropertyMap().put("hibernate.dialect", "org.hibernate.dialect.MariaDBDialect");
        }
        bean.afterPropertiesSet();
        factory = bean.getObject();
        entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
        use(JdbcStorage.open(pool, new JpaTransactionManager(factory), DEFAULTS, CLOCK));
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

    @Test
    void aFlushOnALostConnectionSaysThatItWasLost() {
        assertThat(persist(Transaction::abort))
                .isInstanceOfSatisfying(
                        Commit.Refused.class,
                        refused -> assertThat(refused.connectionLost()).isTrue());
        assertThat(persist(transaction -> {})).isEqualTo(Commit.DONE);
    }

    private Commit persist(Consumer<Transaction> beforeCommit) {
        Settlement settlement = next().build();
        Transaction transaction = store.begin();
        entities.persist(new Applied());
        beforeCommit.accept(transaction);
        return transaction.commit(settlement);
    }
}
