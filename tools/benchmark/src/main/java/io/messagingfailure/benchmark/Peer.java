package io.messagingfailure.benchmark;

import static java.time.Duration.ofMillis;
import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.BatchMessageListener;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ConsumerRecordRecoverer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.GenericMessageListener;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.support.serializer.JacksonJsonDeserializer;
import org.springframework.kafka.support.serializer.JacksonJsonSerializer;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.backoff.FixedBackOff;

/** spring-kafka's listeners. Unless one is called transactional, its insert commits by itself. */
final class Peer {

    private final Servers servers;
    private final Sink sink;

    Peer(Servers servers, Sink sink) {
        this.servers = servers;
        this.sink = sink;
    }

    Progress.Result plain(Topic topic, Progress progress, Runnable meanwhile) {
        return plain(topic, progress, meanwhile, container -> {});
    }

    /** The listener as it comes. */
    Progress.Result plainWithSyncCommits(Topic topic) {
        return plain(topic, container -> container.getContainerProperties().setSyncCommits(true));
    }

    Progress.Result plainInBatchesOf(Topic topic, int size) {
        return plain(topic, container -> pollAtMost(container, size));
    }

    private static void pollAtMost(ConcurrentMessageListenerContainer<String, Order> container, int records) {
        container
                .getContainerProperties()
                .getKafkaConsumerProperties()
                .setProperty("max.poll.records", Integer.toString(records));
    }

    Progress.Result plainWithConsumers(Topic topic, int consumers) {
        return plain(topic, container -> container.setConcurrency(consumers));
    }

    private Progress.Result plain(Topic topic, Consumer<ConcurrentMessageListenerContainer<String, Order>> change) {
        return plain(topic, new Progress(), () -> {}, change);
    }

    private Progress.Result plain(
            Topic topic,
            Progress progress,
            Runnable meanwhile,
            Consumer<ConcurrentMessageListenerContainer<String, Order>> change) {
        var container = container(topic, 0, progress);
        change.accept(container);
        Progress.Result result = run(container, meanwhile, () -> progress.await(topic, 0, () -> true));
        sink.audit(topic, 0, List.of());
        return result;
    }

    /** A batch listener with the transaction that {@code @Transactional} would give it. */
    Progress.Result transactional(Topic topic, int batchSize) {
        Progress progress = new Progress();
        TransactionTemplate transactions = sink.transactions();
        var container = container(topic, (BatchMessageListener<String, Order>) records -> {
            progress.calling();
            List<Order> orders = records.stream().map(ConsumerRecord::value).toList();
            transactions.executeWithoutResult(unused -> sink.insert(orders));
            progress.committed(orders);
        });
        pollAtMost(container, batchSize);
        Progress.Result result = run(container, () -> {}, () -> progress.await(topic, 0, () -> true));
        sink.audit(topic, 0, List.of());
        return result;
    }

    /** Inserts, sends an event for each record, and flushes once a batch. */
    Progress.Result sending(Topic topic, String events) {
        Progress progress = new Progress();
        var producers = new DefaultKafkaProducerFactory<>(
                servers.client(), new StringSerializer(), new JacksonJsonSerializer<Order>().noTypeInfo());
        var template = new KafkaTemplate<>(producers);
        var container = container(topic, (BatchMessageListener<String, Order>) records -> {
            progress.calling();
            List<Order> orders = records.stream().map(ConsumerRecord::value).toList();
            sink.insert(orders);
            for (Order order : orders) {
                var unused = template.send(events, order.customer(), order);
            }
            template.flush();
            progress.committed(orders);
        });
        Progress.Result result = run(container, () -> {}, () -> progress.await(topic, 0, () -> true));
        producers.destroy();
        sink.audit(topic, 0, List.of());
        return result;
    }

    /** A record listener with such a transaction. It commits its offsets once for each poll. */
    Progress.Result transactional(Job job) {
        try (Sink database = sink.withPoolOf(job.connections())) {
            JobHandler handler = new JobHandler(job, database);
            TransactionTemplate transactions = database.transactions();
            var container = container(job.topic(), (MessageListener<String, Order>)
                    record -> transactions.executeWithoutResult(unused -> handler.handle(record.value())));
            Progress.Result result = run(container, () -> {}, () -> handler.await(() -> true));
            handler.audit(List.of());
            return result;
        }
    }

    Progress.Result withDeadLetterTopic(Topic topic, int poisonOneIn) {
        String deadLetters = servers.emptyTopic(servers.uniqueName("dlt"), 0, 1).name();
        Map<String, Object> config = servers.client();
        config.put("linger.ms", 0);
        var producers =
                new DefaultKafkaProducerFactory<>(config, new StringSerializer(), new JacksonJsonSerializer<>());
        var recoverer = new DeadLetterPublishingRecoverer(
                new KafkaTemplate<>(producers), (record, e) -> new TopicPartition(deadLetters, record.partition()));
        recoverer.setVerifyPartition(false);
        Progress.Result result = tuned(topic, poisonOneIn, recoverer);
        producers.destroy();
        sink.audit(topic, poisonOneIn, read(deadLetters));
        return result;
    }

    Progress.Result withJdbcRecoverer(Topic topic, int poisonOneIn) {
        Progress.Result result = tuned(topic, poisonOneIn, (record, e) -> {
            StringWriter trace = new StringWriter();
            requireNonNull(e).printStackTrace(new PrintWriter(trace));
            sink.jdbc.update(
                    "insert into recovered values (?, ?, ?, ?, ?, ?)",
                    ((Order) record.value()).id(),
                    record.topic(),
                    record.partition(),
                    record.offset(),
                    record.value().toString(),
                    trace.toString());
        });
        sink.audit(topic, poisonOneIn, sink.ids("select id from recovered"));
        return result;
    }

    private Progress.Result tuned(Topic topic, int poisonOneIn, ConsumerRecordRecoverer recoverer) {
        Progress progress = new Progress();
        AtomicLong recovered = new AtomicLong();
        DefaultErrorHandler errors = new DefaultErrorHandler(
                (record, e) -> {
                    recoverer.accept(record, e);
                    recovered.incrementAndGet();
                },
                new FixedBackOff(0, 0));
        errors.setSeekAfterError(false);
        var container = container(topic, poisonOneIn, progress);
        container.setCommonErrorHandler(errors);
        container.getContainerProperties().setPollTimeoutWhilePaused(Duration.ZERO);
        long poison = Progress.picked(topic, poisonOneIn);
        return run(container, () -> {}, () -> progress.await(topic, poison, () -> recovered.get() >= poison));
    }

    private Progress.Result run(
            ConcurrentMessageListenerContainer<String, Order> container,
            Runnable meanwhile,
            Supplier<Progress.Result> await) {
        sink.dropStore();
        sink.clear();
        container.start();
        try {
            meanwhile.run();
            return await.get();
        } finally {
            container.stop();
        }
    }

    private ConcurrentMessageListenerContainer<String, Order> container(
            Topic topic, int poisonOneIn, Progress progress) {
        return container(topic, (BatchMessageListener<String, Order>) records -> {
            progress.calling();
            List<Order> good = new ArrayList<>(records.size());
            while (good.size() < records.size()
                    && !Order.isPicked(records.get(good.size()).value().id(), poisonOneIn)) {
                good.add(records.get(good.size()).value());
            }
            sink.insert(good);
            progress.committed(good);
            if (good.size() < records.size()) {
                throw new BatchListenerFailedException("poison", good.size());
            }
        });
    }

    private ConcurrentMessageListenerContainer<String, Order> container(
            Topic topic, GenericMessageListener<?> listener) {
        ContainerProperties properties = new ContainerProperties(topic.name());
        properties.setGroupId(servers.uniqueName("peer"));
        properties.setSyncCommits(false);
        properties.setMessageListener(listener);
        return new ConcurrentMessageListenerContainer<>(
                new DefaultKafkaConsumerFactory<>(servers.consumer(), new StringDeserializer(), orders()), properties);
    }

    private List<Integer> read(String topic) {
        List<Integer> ids = new ArrayList<>();
        read(topic, record -> ids.add(record.value().id()));
        return ids;
    }

    void read(String topic, Consumer<ConsumerRecord<String, Order>> each) {
        try (var consumer = new KafkaConsumer<>(servers.consumer(), new StringDeserializer(), orders())) {
            consumer.assign(IntStream.range(0, Topic.PARTITIONS)
                    .mapToObj(p -> new TopicPartition(topic, p))
                    .toList());
            long total = consumer.endOffsets(consumer.assignment()).values().stream()
                    .mapToLong(end -> end)
                    .sum();
            while (total > 0) {
                var records = consumer.poll(ofMillis(100));
                records.forEach(each);
                total -= records.count();
            }
        }
    }

    private static JacksonJsonDeserializer<Order> orders() {
        return new JacksonJsonDeserializer<>(Order.class, false);
    }
}
