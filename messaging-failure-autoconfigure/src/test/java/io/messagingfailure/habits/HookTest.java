package io.messagingfailure.habits;

import static io.messagingfailure.test.Fate.DEAD_LETTERED;
import static io.messagingfailure.test.Fate.HANDLED;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.TransactionHook;
import io.messagingfailure.test.SentMessage;
import io.messagingfailure.test.TestMessage;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** A hook that goes wrong for the tenant "odd". */
class HookTest extends HabitsTest {

    static class Tenants implements TransactionHook {

        Consumer<Runnable> forOdd;

        @Autowired
        Rows rows;

        @BatchHandler(name = "tenants", topics = "tenants", groupBy = "key")
        void handle(List<String> texts) {
            texts.forEach(rows::insert);
        }

        @Override
        public void around(String handler, String group, Runnable transaction) {
            if (handler.equals("tenants") && "odd".equals(group)) {
                forOdd.accept(transaction);
            } else {
                transaction.run();
            }
        }
    }

    @Autowired
    Tenants tenants;

    private SentMessage send(String tenant, String text) {
        return messaging.send("tenants", TestMessage.of(text).key(tenant));
    }

    /** Returns the message of the tenant "odd". */
    private SentMessage sendForBothTenants(Consumer<Runnable> forOdd) {
        tenants.forOdd = forOdd;
        SentMessage odd = send("odd", "A");
        assertThat(send("even", "B").fate()).isEqualTo(HANDLED);
        messaging.finishRetries();
        return odd;
    }

    @Test
    void whatAHookThrowsBeforeTheTransactionIsTheHandlersFailure() {
        SentMessage odd = sendForBothTenants(transaction -> {
            throw new Rejected();
        });

        assertThat(odd.deadLetter().failure().exceptionType()).isEqualTo(Rejected.class.getName());
        assertThat(rows.all()).containsExactly("B");
    }

    @Test
    void aHookThatSkipsTheTransactionHasHandledNothing() {
        SentMessage odd = sendForBothTenants(transaction -> {});

        assertThat(odd.fate()).isEqualTo(DEAD_LETTERED);
        assertThat(odd.deadLetter().failure().message()).contains("without running the transaction");
        assertThat(rows.all()).containsExactly("B");
    }

    @Test
    void aHookThatRunsTheTransactionTwiceWritesOnce() {
        SentMessage odd = sendForBothTenants(transaction -> {
            transaction.run();
            transaction.run();
        });

        assertThat(odd.fate()).isEqualTo(HANDLED);
        assertThat(rows.all()).containsExactly("A", "B");
    }
}
