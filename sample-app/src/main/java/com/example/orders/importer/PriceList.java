package com.example.orders.importer;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;

/** The price of each product, in cents. */
record PriceList(Map<String, Long> cents) {

    static PriceList read(JdbcTemplate jdbc) {
        Map<String, Long> cents = new HashMap<>();
        RowCallbackHandler collect = row -> cents.put(row.getString("name"), row.getLong("price_cents"));
        jdbc.query("select name, price_cents from product", collect);
        return new PriceList(cents);
    }

    long totalOf(Order order) {
        Long price = cents.get(order.product());
        if (price == null) {
            throw new UnknownProductException(order.product());
        }
        return price * requireNonNull(order.quantity());
    }
}
