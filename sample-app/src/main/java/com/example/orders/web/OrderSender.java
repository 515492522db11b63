package com.example.orders.web;

import com.example.orders.importer.Order;
import com.example.orders.shipping.Parcel;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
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
        send(Order.TOPIC, orders, Order::customer);
    }

    /** Returns once Kafka has all the parcels. */
    public void sendParcels(List<Parcel> parcels) {
        send(Parcel.TOPIC, parcels, Parcel::customer);
    }

    private <T> void send(String topic, List<T> values, Function<T, @Nullable String> key) {
        CompletableFuture<?>[] sent = values.stream()
                .map(value -> new ProducerRecord<>(topic, key.apply(value), json.writeValueAsString(value)))
                .map(kafka::send)
                .toArray(CompletableFuture<?>[]::new);
        CompletableFuture.allOf(sent).join();
    }
}
