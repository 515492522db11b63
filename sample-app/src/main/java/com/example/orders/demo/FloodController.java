package com.example.orders.demo;

import com.example.orders.importer.Order;
import com.example.orders.web.OrderSender;
import java.util.UUID;
import java.util.stream.IntStream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.context.annotation.Profile;
import org.springframework.http.MediaType;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * Sets up an operator's exercise: dead letters of one cause that can be mended, and of one that cannot. The requests
 * must be JSON, which a form on another site cannot send.
 */
@RestController
@Profile("demo")
class FloodController {

    private static final String STARTER_LOG = "io.messagingfailure";

    private final OrderSender sender;
    private final JdbcClient jdbc;
    private final Progress progress;
    private final LoggingSystem logging;
    private final int size;

    FloodController(
            OrderSender sender,
            JdbcClient jdbc,
            Progress progress,
            LoggingSystem logging,
            @Value("${demo.flood-size}") int size) {
        this.sender = sender;
        this.jdbc = jdbc;
        this.progress = progress;
        this.logging = logging;
        this.size = size;
    }

    /** Answers once the dead letters are stored, so that a fix cannot overtake them. */
    @PostMapping(path = "/demo/flood", consumes = MediaType.APPLICATION_JSON_VALUE)
    synchronized String flood() {
        jdbc.sql("delete from product where name = 'lamp'").update();
        long goal = progress.deadLetters() + size;
        boolean stored;
        // The starter's warnings about so many dead letters would push the tour's commands off the screen.
        logging.setLogLevel(STARTER_LOG, LogLevel.ERROR);
        try {
            sender.send(
                    IntStream.range(0, size).mapToObj(FloodController::badOrder).toList());
            stored = progress.await(() -> progress.deadLetters() >= goal);
        } finally {
            logging.setLogLevel(STARTER_LOG, null);
        }
        return "Sent %d orders: three in four for a lamp, which is not a product, and the rest with a quantity of 0.%n%s%s%n"
                .formatted(size, progress, stored ? "" : " That is fewer than expected; is the handler paused?");
    }

    @PostMapping(path = "/demo/fix", consumes = MediaType.APPLICATION_JSON_VALUE)
    synchronized String fix() {
        jdbc.sql("insert into product (name, price_cents) values ('lamp', 3400) on conflict do nothing")
                .update();
        return "The lamp is a product now. Replay the cause UnknownProductException, and discard the other.\n";
    }

    private static Order badOrder(int number) {
        String id = UUID.randomUUID().toString();
        // With hold-key, a customer's second order would wait behind the first instead of failing.
        String customer = "customer-" + id.substring(0, 13);
        return number % 4 == 3 ? new Order(id, customer, "pen", 0) : new Order(id, customer, "lamp", 1);
    }
}
