package io.messagingfailure.internal.jdbc;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.internal.port.Outbox;
import io.messagingfailure.internal.port.StoreException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.support.JdbcTransactionManager;

class OutboxContractTest extends StoreContract {

    private static final Outbox.Origin ORIGIN = new Outbox.Origin("shop", "orders");
    private static final Duration MINUTE = ofMinutes(1);

    private Outbox publishing() {
        store = storage.publishingStore("shop", "importer", MINUTE, MINUTE);
        return storage.outbox();
    }

    private static List<Outbox.Copy> takeAll(Outbox outbox) {
        return outbox.take(ORIGIN, 0, 10, 1 << 20, MINUTE);
    }

    @Test
    void aCopyCommitsWithItsDeadLetterOrNeitherDoesAndOutlivesIt() {
        deadLetter(failed(1));
        assertThat(count("messaging_outbox")).isZero();

        Outbox outbox = publishing();
        List<DeadLetter> stored = deadLetter(failed(2));
        outside.update("delete from messaging_dead_letter");
        assertThat(outbox.due()).containsExactly(ORIGIN);
        assertThat(takeAll(outbox)).extracting(Outbox.Copy::deadLetter).isEqualTo(stored);

        outside.execute("drop table messaging_outbox");
        assertThatThrownBy(() -> deadLetter(failed(3))).isInstanceOf(StoreException.class);
        assertThat(count("messaging_dead_letter")).isZero();
        assertThat(count("messaging_inbox")).isEqualTo(1);
    }

    @Test
    void aCopyThatOneInstanceTookGoesToAnotherOnlyIfTheFirstNeverFinishes() {
        Outbox outbox = publishing();
        deadLetter(failed(1), failed(2), failed(3));

        assertThat(outbox.take(new Outbox.Origin("Shop", "orders"), 0, 10, 1 << 20, MINUTE))
                .isEmpty();
        List<Outbox.Copy> first = outbox.take(ORIGIN, 0, 10, 1, MINUTE);
        List<Outbox.Copy> rest = takeAll(outbox);
        assertThat(first).hasSize(1);
        assertThat(rest).hasSize(2).doesNotContainAnyElementsOf(first);
        assertThat(outbox.due()).isEmpty();

        outbox.remove(List.of(rest.get(0).id()));
        outbox.postpone(List.of(rest.get(1).id()), ofHours(1));
        Outbox later = JdbcStorage.open(pool, new JdbcTransactionManager(pool), DEFAULTS, Clock.offset(CLOCK, MINUTE))
                .outbox();
        assertThat(takeAll(later)).isEqualTo(first);
    }
}
