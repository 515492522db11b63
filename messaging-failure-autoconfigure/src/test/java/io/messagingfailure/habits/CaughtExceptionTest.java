package io.messagingfailure.habits;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.test.Fate;
import io.messagingfailure.test.SentMessage;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** A handler catches the exception of a {@code @Transactional} service, which has made the transaction rollback-only. */
class CaughtExceptionTest extends HabitsTest {

    static class Stock {
        @Transactional
        void reserve() {
            throw new Rejected();
        }

        @Transactional
        void release() {
            throw new Busy();
        }

        @Transactional(propagation = Propagation.REQUIRES_NEW)
        void apart() {
            throw new Busy();
        }
    }

    @Import(Stock.class)
    static class Handlers {
        @Autowired
        private Stock stock;

        @BatchHandler(name = "catching", topics = "catching")
        void inLanesTransaction(String text) {
            ignoring(stock::apart);
            ignoring(stock::reserve);
            ignoring(stock::release);
        }

        @BatchHandler(name = "catching-outside", topics = "catching-outside")
        @Transactional
        void inOwnTransaction(String text) {
            inLanesTransaction(text);
        }

        private static void ignoring(Runnable step) {
            try {
                step.run();
            } catch (Rejected | Busy e) {
                // This is the habit.
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"catching", "catching-outside"})
    void theDeadLetterNamesTheFirstExceptionThatDidItAndWhereItWasThrown(String topic) {
        SentMessage sent = messaging.send(topic, "a");
        assertThat(sent.fate())
                .as("the rule for the caught exception does not apply")
                .isEqualTo(Fate.WAITING);
        messaging.finishRetries();

        Failure failure = sent.deadLetter().failure();
        assertThat(failure.exceptionType()).isEqualTo(UnexpectedRollbackException.class.getName());
        assertThat(failure.rootCauseType()).isEqualTo(Rejected.class.getName());
        assertThat(failure.frame()).endsWith("Stock.reserve");
        assertThat(failure.stackTrace())
                .contains("Caused by: " + Rejected.class.getName(), "Handlers.inLanesTransaction");
    }
}
