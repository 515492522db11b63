package io.messagingfailure.docs;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.TransactionHook;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/** The code in docs/handlers.md. */
final class HandlerExamples {

    private HandlerExamples() {}

    record Order(String id, int quantity) {}

    interface Orders {
        void saveAll(List<Order> orders);
    }

    interface SearchIndex {
        /** Returns the failures by the place of their order. */
        Map<Integer, Exception> bulk(List<Order> orders);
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
                throw ApplyItemException.deadLetterAndReplayOthers(invalid);
            }
            repository.saveAll(orders);
        }
    }

    record Indexer(SearchIndex search) {

        @BatchHandler(name = "search", topics = "orders", groupId = "search")
        void index(List<Order> orders) {
            List<ItemFailure> failures = new ArrayList<>();
            search.bulk(orders).forEach((i, cause) -> failures.add(new ItemFailure(orders.get(i), cause)));
            if (!failures.isEmpty()) {
                throw ApplyItemException.failAndAckOthers(failures);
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
