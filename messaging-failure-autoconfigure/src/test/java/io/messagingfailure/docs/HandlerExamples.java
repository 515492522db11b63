package io.messagingfailure.docs;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.TransactionHook;
import io.messagingfailure.outbox.Outbox;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.stereotype.Component;

/** The code in docs/getting-started.md, docs/recipes.md and docs/handlers.md. */
final class HandlerExamples {

    private HandlerExamples() {}

    record Order(String id, int quantity) {}

    interface Orders {
        void saveAll(List<Order> orders);
    }

    interface SearchIndex {
        void put(Order order) throws IOException;
    }

    @Component
    static class OrderHandler {

        private final Orders repository;

        OrderHandler(Orders repository) {
            this.repository = repository;
        }

        @BatchHandler(name = "orders", topics = "orders")
        void handle(List<Order> orders) {
            List<Order> invalid = orders.stream().filter(o -> o.quantity() < 1).toList();
            if (!invalid.isEmpty()) {
                throw ApplyItemException.deadLetterAndReplayOthers(
                        new IllegalArgumentException("No quantity"), invalid);
            }
            repository.saveAll(orders);
        }
    }

    record Acceptor(Orders repository, Outbox outbox) {

        @BatchHandler(name = "orders", topics = "orders")
        void handle(List<Order> orders) {
            repository.saveAll(orders);
            orders.forEach(order -> outbox.send("accepted", order.id(), order));
        }
    }

    record Billing(Orders repository) {

        @BatchHandler(name = "billing", topics = "accepted", deduplicateBy = "header:messaging_message-id")
        void handle(List<Order> orders) {
            repository.saveAll(orders);
        }
    }

    record Indexer(SearchIndex search) {

        @BatchHandler(name = "search", topics = "orders", groupId = "search")
        void index(List<Order> orders) {
            List<Order> done = new ArrayList<>();
            for (Order order : orders) {
                try {
                    search.put(order);
                } catch (IOException e) {
                    throw ApplyItemException.fail(List.of(new ItemFailure(order, e)), done);
                }
                done.add(order);
            }
        }
    }

    record Quote(long cents) {}

    interface Prices {
        Quote fetch(Order order);
    }

    interface Quotes {
        void save(Quote quote);
    }

    record Enricher(Prices prices, Quotes quotes) {

        @BatchHandler(name = "enrich", topics = "orders", parallelism = "64")
        void handle(Order order) {
            Quote quote = prices.fetch(order);
            quotes.save(quote);
        }
    }

    interface Stock {
        void add(int quantity);
    }

    record Counter(Stock stock) {

        @KafkaListener(id = "stock", topics = "stock")
        void handle(String quantity) {
            stock.add(Integer.parseInt(quantity));
        }
    }

    record Customer(String name) {}

    interface Customers {
        void upsert(String id, Customer customer);

        void delete(String id);
    }

    record Directory(Customers customers) {

        @BatchHandler(name = "customers", topics = "customers", coalesceBy = "key")
        void handle(List<ConsumerRecord<String, Customer>> records) {
            for (var record : records) {
                if (record.value() == null) {
                    customers.delete(record.key());
                } else {
                    customers.upsert(record.key(), record.value());
                }
            }
        }
    }

    static class Tenants {

        static final ThreadLocal<String> TENANT = new ThreadLocal<>();

        @Bean
        TransactionHook tenantHook() {
            return (handler, tenant, transaction) -> {
                TENANT.set(tenant);
                try {
                    transaction.run();
                } finally {
                    TENANT.remove();
                }
            };
        }
    }
}
