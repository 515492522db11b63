package com.example.orders.demo;

import com.example.orders.importer.Order;
import com.example.orders.importer.OrderImported;
import com.example.orders.shipping.Parcel;
import io.messagingfailure.local.LocalKafka;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.kafka.autoconfigure.KafkaConnectionDetails;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.DependsOn;
import org.springframework.context.annotation.Profile;

@Configuration(proxyBeanMethods = false)
@Profile("demo")
class EmbeddedBroker {

    /** It starts after the database, whose file lock keeps a second instance away from the same data. */
    @Bean
    @DependsOn("postgres")
    LocalKafka broker(@Value("${demo.data}") String data, @Value("${demo.kafka-port}") int port) {
        // After a kill, the broker cannot register again until its earlier session has expired.
        LocalKafka broker =
                LocalKafka.start(Path.of(data, "broker"), port, Map.of("broker.session.timeout.ms", "2000"));
        broker.createTopic(Order.TOPIC, 4);
        broker.createTopic(OrderImported.TOPIC, 4);
        broker.createTopic(Parcel.TOPIC, 1);
        return broker;
    }

    @Bean
    KafkaConnectionDetails brokerAddress(LocalKafka broker) {
        return () -> List.of(broker.bootstrapServers());
    }
}
