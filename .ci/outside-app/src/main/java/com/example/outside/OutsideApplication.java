package com.example.outside;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jdbc.core.JdbcTemplate;

@SpringBootApplication
public class OutsideApplication {

    record Payment(int id, long cents) {}

    private final JdbcTemplate jdbc;

    OutsideApplication(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    public static void main(String[] args) {
        SpringApplication.run(OutsideApplication.class, args);
    }

    /** It writes before it looks for poison, so the counts come out right only if the starter rolls back. */
    @BatchHandler(name = "payments", topics = "payments")
    void handle(List<Payment> payments) {
        jdbc.batchUpdate("insert into applied (id, cents) values (?, ?)", payments, payments.size(), (row, payment) -> {
            row.setInt(1, payment.id());
            row.setLong(2, payment.cents());
        });
        List<Payment> poison =
                payments.stream().filter(payment -> payment.cents() < 0).toList();
        if (!poison.isEmpty()) {
            throw ApplyItemException.deadLetterAndReplayOthers(poison);
        }
    }
}
