package io.messagingfailure.e2e;

import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.Tracer;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Positive;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.kafka.autoconfigure.ConcurrentKafkaListenerContainerFactoryConfigurer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.KafkaListenerConfigurer;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.listener.adapter.ConsumerRecordMetadata;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.support.converter.StringJacksonJsonMessageConverter;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.validation.beanvalidation.LocalValidatorFactoryBean;

/** Listeners as applications have them, a feature each. They note their arguments and effects under their ids. */
@Configuration(proxyBeanMethods = false)
@Import({ComparedListeners.Setup.class, ComparedListeners.ByType.class})
class ComparedListeners {

    record Order(String id, @Positive int amount) {}

    record Refund(String id) {}

    static final class Seen {
        private final Map<String, List<String>> byId = new ConcurrentHashMap<>();

        List<String> by(String id) {
            return byId.computeIfAbsent(id, absent -> new CopyOnWriteArrayList<>());
        }

        void note(String id, Object... parts) {
            by(id).add(Arrays.deepToString(parts));
        }
    }

    private final Set<String> failed = ConcurrentHashMap.newKeySet();

    @Autowired
    private Seen seen;

    @Autowired
    private JdbcTemplate jdbc;

    @Autowired
    private Tracer tracer;

    @Autowired
    private ObservationRegistry observations;

    @Value("${run}")
    private String run;

    @KafkaListener(id = "headers", groupId = "${run}-headers", topics = "${texts}", info = "about")
    void headers(
            @Payload(required = false) String text,
            @Header(KafkaHeaders.RECEIVED_KEY) String key,
            @Header(KafkaHeaders.RECEIVED_TOPIC) String topic,
            @Header(KafkaHeaders.RECEIVED_PARTITION) int partition,
            @Header(KafkaHeaders.OFFSET) long offset,
            @Header(KafkaHeaders.RECEIVED_TIMESTAMP) long timestamp,
            @Header(KafkaHeaders.GROUP_ID) String group,
            @Header(KafkaHeaders.LISTENER_INFO) String info,
            @Header("tenant") String tenant) {
        seen.note("headers", text, key, topic, partition, offset, timestamp, group.replace(run, ""), info, tenant);
    }

    @KafkaListener(id = "message", groupId = "${run}-message", topics = "${orders}")
    void message(Message<String> message) {
        Map<String, Object> headers = new TreeMap<>(message.getHeaders());
        headers.keySet().removeAll(List.of(KafkaHeaders.CONSUMER, KafkaHeaders.GROUP_ID));
        seen.note(
                "message",
                message.getPayload(),
                message.getHeaders().size(),
                headers.keySet(),
                headers.values().toArray());
    }

    @KafkaListener(id = "record", groupId = "${run}-record", topicPattern = "${texts}")
    void record(ConsumerRecord<String, String> record, ConsumerRecordMetadata metadata) {
        seen.note(
                "record",
                record.key(),
                record.value(),
                record.headers(),
                record.timestampType(),
                metadata.offset(),
                metadata.serializedValueSize());
    }

    @KafkaListener(id = "batch", groupId = "${run}-batch", topics = "${texts}", batch = "true", filter = "noB")
    void batch(List<String> texts, @Header(KafkaHeaders.OFFSET) List<Long> offsets) {
        IntStream.range(0, texts.size()).forEach(i -> seen.note("batch", texts.get(i), offsets.get(i)));
    }

    @KafkaListener(id = "messages", groupId = "${run}-messages", topics = "${orders}", batch = "true")
    void messages(List<Message<String>> messages) {
        messages.forEach(message ->
                seen.note("messages", message.getPayload(), message.getHeaders().get(KafkaHeaders.OFFSET)));
    }

    @KafkaListener(
            id = "poll",
            groupId = "${run}-poll",
            topics = "${texts}",
            batch = "true",
            containerFactory = "intercepting")
    void poll(ConsumerRecords<String, String> records) {
        records.forEach(record -> seen.note(
                "poll", record.value(), record.headers().lastHeader("stamp").value()));
    }

    @KafkaListener(
            id = "converted",
            groupId = "${run}-converted",
            topics = "${orders}",
            containerFactory = "converting",
            errorHandler = "noting")
    void converted(@Payload @Valid Order order) {
        seen.note("converted", order);
    }

    @KafkaListener(id = "filtered", groupId = "${run}-filtered", topics = "${texts}", filter = "noB")
    void filtered(ConsumerRecord<String, String> record) {
        seen.note("filtered", record.value());
    }

    @KafkaListener(
            id = "intercepted",
            groupId = "${run}-intercepted",
            topics = "${texts}",
            containerFactory = "intercepting")
    @Transactional
    void intercepted(ConsumerRecord<String, String> record) {
        seen.note(
                "intercepted",
                "listener",
                record.value(),
                TransactionSynchronizationManager.isActualTransactionActive());
    }

    @KafkaListener(id = "traced", groupId = "${run}-traced", topics = "${texts}", containerFactory = "observing")
    void traced(ConsumerRecord<String, String> record) {
        var context = observations.getCurrentObservation().getContextView();
        seen.note(
                "traced",
                tracer.currentSpan().context().traceId(),
                context.getName(),
                context.getLowCardinalityKeyValues().toString().replace(run, ""));
    }

    @KafkaListener(id = "nacking", groupId = "${run}-nacking", topics = "${texts}", containerFactory = "manual")
    void nacking(ConsumerRecord<String, String> record, Acknowledgment acknowledgment) {
        seen.note("nacking", record.value());
        if (record.offset() == 1 && failed.add("nacking")) {
            acknowledgment.nack(Duration.ofMillis(1));
        } else {
            acknowledgment.acknowledge();
        }
    }

    @KafkaListener(id = "naming", groupId = "${run}-naming", topics = "${texts}", batch = "true")
    void naming(List<ConsumerRecord<String, String>> records) {
        for (int i = 0; i < records.size(); i++) {
            seen.note("naming", records.get(i).value());
            if (records.get(i).offset() == 2 && failed.add("naming")) {
                throw new BatchListenerFailedException("once", i);
            }
        }
    }

    @KafkaListener(id = "catching", groupId = "${run}-catching", topics = "${texts}")
    void catching(ConsumerRecord<String, String> record) {
        try {
            jdbc.update("insert into tenant values ('acme')");
        } catch (DuplicateKeyException e) {
            seen.note("catching", "duplicate", jdbc.queryForObject("select count(*) from tenant", Long.class));
        }
    }

    @KafkaListener(id = "replying", groupId = "${run}-replying", topics = "${texts}", errorHandler = "apologizing")
    @SendTo("${replies}")
    String replying(String text) {
        return text.toUpperCase(Locale.ROOT);
    }

    @KafkaListener(
            id = "typed",
            groupId = "${run}-typed",
            topics = "${orders}",
            concurrency = "2",
            properties = {
                "value.deserializer=org.springframework.kafka.support.serializer.JacksonJsonDeserializer",
                "spring.json.trusted.packages=*"
            })
    static class ByType {
        @Autowired
        private Seen seen;

        @KafkaHandler
        void order(Order order, @Header(KafkaHeaders.OFFSET) long offset) {
            seen.note("typed", order, offset);
        }

        @KafkaHandler(isDefault = true)
        void other(Object other) {
            seen.note("typed", "other", other);
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Setup {
        @Autowired
        private Seen seen;

        @Autowired
        private ConcurrentKafkaListenerContainerFactoryConfigurer configurer;

        @Autowired
        private ConsumerFactory<Object, Object> consumers;

        private ConcurrentKafkaListenerContainerFactory<Object, Object> factory() {
            var factory = new ConcurrentKafkaListenerContainerFactory<>();
            configurer.configure(factory, consumers);
            factory.setRecordFilterStrategy(null);
            return factory;
        }

        /** It takes the place of Boot's, which would apply the filter bean to every listener. */
        @Bean
        ConcurrentKafkaListenerContainerFactory<Object, Object> kafkaListenerContainerFactory() {
            return factory();
        }

        @Bean
        ConcurrentKafkaListenerContainerFactory<Object, Object> converting() {
            var factory = factory();
            var converter = new StringJacksonJsonMessageConverter();
            factory.setRecordMessageConverter(converter);
            return factory;
        }

        @Bean
        ConcurrentKafkaListenerContainerFactory<Object, Object> observing() {
            var factory = factory();
            factory.getContainerProperties().setObservationEnabled(true);
            return factory;
        }

        @Bean
        ConcurrentKafkaListenerContainerFactory<Object, Object> manual() {
            var factory = factory();
            factory.getContainerProperties().setAckMode(ContainerProperties.AckMode.MANUAL);
            factory.getContainerProperties().setPollTimeout(50);
            return factory;
        }

        @Bean
        ConcurrentKafkaListenerContainerFactory<Object, Object> intercepting() {
            var factory = factory();
            factory.setBatchInterceptor((records, consumer) -> {
                records.forEach(record -> record.headers().add("stamp", new byte[] {7}));
                return records;
            });
            factory.setRecordInterceptor(new RecordInterceptor<>() {
                @Override
                public ConsumerRecord<Object, Object> intercept(
                        ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
                    note("intercept " + consumer.groupMetadata().groupId().endsWith("-intercepted"), record);
                    return "b".equals(record.value())
                            ? null
                            : new ConsumerRecord<>(
                                    record.topic(),
                                    record.partition(),
                                    record.offset(),
                                    record.key(),
                                    record.value() + "!");
                }

                @Override
                public void success(ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
                    note("success", record);
                }

                @Override
                public void afterRecord(ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
                    note("after", record);
                }

                private void note(String step, ConsumerRecord<?, ?> record) {
                    seen.note(
                            "intercepted",
                            step,
                            record.value(),
                            TransactionSynchronizationManager.isActualTransactionActive());
                }
            });
            return factory;
        }

        @Bean
        static RecordFilterStrategy<Object, Object> noB() {
            return record -> "b".equals(record.value());
        }

        @Bean
        KafkaListenerErrorHandler noting() {
            return (message, failure) -> {
                seen.note(
                        "converted",
                        message.getPayload(),
                        failure.getCause().getClass().getSimpleName());
                return null;
            };
        }

        @Bean
        KafkaListenerErrorHandler apologizing() {
            return (message, failure) -> "sorry";
        }

        @Bean
        static LocalValidatorFactoryBean validator() {
            return new LocalValidatorFactoryBean();
        }

        @Bean
        static KafkaListenerConfigurer validating(LocalValidatorFactoryBean validator) {
            return registrar -> registrar.setValidator(validator);
        }
    }
}
