package com.example.outside;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.outbox.Outbox;
import io.messagingfailure.rules.FailureRuleCustomizer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/**
 * A handler and an adopted listener. Both write before they fail, so the counts come out right only if the starter rolls
 * back. With {@code doomed=true} they leave some messages waiting, and then hang in a call until they are killed.
 */
@SpringBootApplication
public class OutsideApplication {

    /** It can be read only by the application's own mapper, which has another naming strategy. */
    record Payment(int paymentId, long cents, Instant paidAt) {}

    static final class NotYetException extends RuntimeException {}

    public static void main(String[] args) {
        SpringApplication.run(OutsideApplication.class, args);
    }

    @Bean
    FailureRuleCustomizer rules() {
        return rules -> {
            rules.on(NotYetException.class)
                    .scheduleRetry(
                            Collections.nCopies(100, Duration.ofSeconds(2)).toArray(Duration[]::new));
            rules.on(IllegalArgumentException.class).deadLetter();
        };
    }

    @Component
    static class Consumers {

        private final JdbcTemplate jdbc;
        private final Outbox outbox;
        private final boolean doomed;
        private final String receipts;

        Consumers(
                JdbcTemplate jdbc,
                Outbox outbox,
                @Value("${doomed}") boolean doomed,
                @Value("${receipts}") String receipts) {
            this.jdbc = jdbc;
            this.outbox = outbox;
            this.doomed = doomed;
            this.receipts = receipts;
        }

        @BatchHandler(name = "payments", topics = "payments")
        public void pay(List<Payment> payments) throws InterruptedException {
            jdbc.batchUpdate(
                    "insert into payments (id) values (?)",
                    payments,
                    payments.size(),
                    (row, payment) -> row.setInt(1, payment.paymentId()));
            payments.stream()
                    .filter(payment -> payment.paymentId() % 100 == 0)
                    .forEach(payment -> outbox.send(receipts, "receipt", payment));
            List<Payment> poison =
                    payments.stream().filter(payment -> payment.cents() < 0).toList();
            if (!poison.isEmpty()) {
                throw ApplyItemException.deadLetterAndReplayOthers(poison);
            }
            List<ItemFailure> early = payments.stream()
                    .filter(payment -> mustWait(payment.paymentId()))
                    .map(payment -> new ItemFailure(payment, new NotYetException()))
                    .toList();
            if (!early.isEmpty()) {
                throw ApplyItemException.failAndReplayOthers(early);
            }
            hangIfDoomed("payments", 4_000);
        }

        @KafkaListener(id = "refunds", topics = "refunds", groupId = "${spring.kafka.consumer.group-id}-refunds")
        @Transactional
        public void refund(@Payload int id, @Header(KafkaHeaders.RECEIVED_KEY) String account)
                throws InterruptedException {
            jdbc.update("insert into refunds (id) values (?)", id);
            if (id % 100 == 7) {
                throw new IllegalArgumentException("No refund for " + account);
            }
            if (mustWait(id)) {
                throw new NotYetException();
            }
            hangIfDoomed("refunds", 400);
        }

        private boolean mustWait(int id) {
            return doomed && id % 100 == 3;
        }

        private void hangIfDoomed(String table, int rows) throws InterruptedException {
            if (doomed && jdbc.queryForObject("select count(*) from " + table, Integer.class) > rows) {
                System.out.println("Hanging in " + table);
                Thread.sleep(Long.MAX_VALUE);
            }
        }
    }
}
