package io.messagingfailure.habits;

import static io.messagingfailure.test.Fate.DEAD_LETTERED;
import static io.messagingfailure.test.Fate.HANDLED;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.TransactionHook;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.test.SentMessage;
import io.messagingfailure.test.TestMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** A handler of two topics, whose hook goes wrong for the tenant "odd". */
class HookTest extends HabitsTest {

    static class Tenants implements TransactionHook {

        final List<List<String>> calls = new ArrayList<>();
        Consumer<Runnable> forOdd;

        @Autowired
        Rows rows;

        @BatchHandler(
                name = "tenants",
                topics = {"north", "south"},
                groupBy = "key")
        void handle(List<String> texts) {
            calls.add(List.copyOf(texts));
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

    @Autowired
    Handlers handlers;

    private SentMessage send(String topic, String tenant, String text) {
        return messaging.send(topic, TestMessage.of(text).key(tenant));
    }

    /** Returns the message of the tenant "odd". */
    private SentMessage sendForBothTenants(Consumer<Runnable> forOdd) {
        tenants.forOdd = forOdd;
        SentMessage odd = send("north", "odd", "A");
        assertThat(send("north", "even", "B").fate()).isEqualTo(HANDLED);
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

    @Test
    void oneCallForTwoTopicsSettlesEachRecordInItsOwn() {
        tenants.calls.clear();
        handlers.pause("tenants", "test");
        List<SentMessage> sent = List.of(send("north", "even", "A"), send("south", "even", "B"));

        handlers.resume("tenants", "test");
        messaging.run();

        assertThat(sent).extracting(SentMessage::fate).containsOnly(HANDLED);
        assertThat(tenants.calls)
                .singleElement()
                .satisfies(call -> assertThat(call).hasSize(2));
        assertThat(rows.all()).containsExactlyInAnyOrder("A", "B");
    }
}
