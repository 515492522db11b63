package com.example.orders.importer;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.outbox.Outbox;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

@Component
class OrderImporter {

    private final JdbcTemplate jdbc;
    private final Warehouse warehouse;
    private final Outbox outbox;

    OrderImporter(JdbcTemplate jdbc, Warehouse warehouse, Outbox outbox) {
        this.jdbc = jdbc;
        this.warehouse = warehouse;
        this.outbox = outbox;
    }

    /** The rows and the events commit with the position in the topic, so a call that fails leaves neither. */
    @BatchHandler(name = "orders", topics = Order.TOPIC)
    void handle(List<Order> orders) {
        PriceList prices = PriceList.read(jdbc);
        List<@Nullable Object[]> rows = new ArrayList<>();
        List<ItemFailure> failures = new ArrayList<>();
        for (Order order : orders) {
            try {
                order.check();
                long total = prices.totalOf(order);
                rows.add(new @Nullable Object[] {order.id(), order.customer(), order.product(), order.quantity(), total
                });
                outbox.send(OrderImported.TOPIC, order.customer(), new OrderImported(order.id(), total));
            } catch (InvalidOrderException | UnknownProductException e) {
                failures.add(new ItemFailure(order, e));
            }
        }
        if (!failures.isEmpty()) {
            throw ApplyItemException.failAndReplayOthers(failures);
        }
        jdbc.batchUpdate(
                "insert into imported_order (id, customer, product, quantity, total_cents) values (?, ?, ?, ?, ?)",
                rows);
        warehouse.reserve(orders);
    }
}
