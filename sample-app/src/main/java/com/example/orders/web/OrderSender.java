package com.example.orders.web;

import com.example.orders.importer.Order;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

@Component
public class OrderSender {

    private final KafkaTemplate<String, String> kafka;
    private final JsonMapper json;

    OrderSender(KafkaTemplate<String, String> kafka, JsonMapper json) {
        this.kafka = kafka;
        this.json = json;
    }

    /** Returns once Kafka has all the orders. */
    public void send(List<Order> orders) {
        CompletableFuture<?>[] sent = orders.stream()
                .map(order -> new ProducerRecord<>(Order.TOPIC, order.customer(), json.writeValueAsString(order)))
                .map(kafka::send)
                .toArray(CompletableFuture<?>[]::new);
        CompletableFuture.allOf(sent).join();
    }
}
