package io.messagingfailure.benchmark;

import io.confluent.parallelconsumer.ParallelConsumerOptions;
import io.confluent.parallelconsumer.ParallelStreamProcessor;
import java.util.List;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import tools.jackson.databind.json.JsonMapper;

/** Confluent's parallel consumer in key order. Its insert commits by itself, in one round trip, so it is at least once. */
record ParallelPeer(Servers servers, Sink sink) {

    Progress.Result run(Job job) {
        sink.clear();
        var config = servers.consumer();
        config.put("group.id", servers.uniqueName("parallel"));
        try (Sink database = sink.withPoolOf(job.connections())) {
            JobHandler handler = new JobHandler(job, database);
            Progress.Result result;
            try (var processor =
                    ParallelStreamProcessor.createEosStreamProcessor(ParallelConsumerOptions.<String, byte[]>builder()
                            .consumer(
                                    new KafkaConsumer<>(config, new StringDeserializer(), new ByteArrayDeserializer()))
                            .ordering(ParallelConsumerOptions.ProcessingOrder.KEY)
                            .maxConcurrency(job.atOnce())
                            .build())) {
                processor.subscribe(List.of(job.topic().name()));
                processor.poll(record -> handler.handle(JsonMapper.shared().readValue(record.value(), Order.class)));
                result = handler.await(() -> true);
            }
            handler.audit(List.of());
            return result;
        }
    }
}
