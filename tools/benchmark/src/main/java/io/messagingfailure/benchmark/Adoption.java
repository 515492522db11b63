package io.messagingfailure.benchmark;

import static io.messagingfailure.benchmark.Workload.Jvm.MAIN;
import static io.messagingfailure.benchmark.Workload.overNetwork;
import static io.messagingfailure.benchmark.Workload.rate;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.Banner;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.support.serializer.JacksonJsonDeserializer;
import org.springframework.transaction.annotation.Transactional;

/** One application with a record listener, as it was and adopted. Only the property differs. */
record Adoption(Servers servers, Sink sink) {

    static class Listener {
        private final JobHandler work;

        Listener(JobHandler work) {
            this.work = work;
        }

        @KafkaListener(topics = "${topics}")
        void handle(Order order) {
            work.handle(order);
        }
    }

    @Transactional
    static class TransactionalListener extends Listener {
        TransactionalListener(JobHandler work) {
            super(work);
        }

        @Override
        void handle(Order order) {
            super.handle(order);
        }
    }

    /** Each takes about five seconds with a million {@code records}. */
    List<Workload> all(int records) {
        Runnable warmUp = () -> Stream.of(false, true).forEach(adopted -> {
            run(job(records / 100), false, adopted);
            run(job(records / 100), true, adopted);
        });
        return List.of(
                rate("listener-plain", MAIN, warmUp, () -> run(job(records / 50), false, false)),
                rate("listener", MAIN, warmUp, () -> run(job(records / 50), false, true)),
                overNetwork("listener-plain", MAIN, warmUp, () -> run(job(records / 500), false, false)),
                overNetwork("listener", MAIN, warmUp, () -> run(job(records / 500), false, true)),
                overNetwork("listener-once-plain", MAIN, warmUp, () -> run(job(records / 500), true, false)),
                overNetwork("listener-once", MAIN, warmUp, () -> run(job(records / 500), true, true)));
    }

    private Job job(int size) {
        return new Job(servers.filledTopic("listener" + size + "-", size, 5_000), Duration.ZERO, 1, 10, 0);
    }

    private Progress.Result run(Job job, boolean transactional, boolean adopted) {
        sink.dropStore();
        sink.clear();
        try (Sink database = sink.withPoolOf(job.connections())) {
            JobHandler work = new JobHandler(job, database);
            Class<?> listener = transactional ? TransactionalListener.class : Listener.class;
            Progress.Result result;
            try (var unused = new SpringApplicationBuilder(Starter.Application.class)
                    .bannerMode(Banner.Mode.OFF)
                    .registerShutdownHook(false)
                    .properties(
                            "messaging.listeners.adopt=" + (adopted ? "*" : ""),
                            "topics=" + job.topic().name(),
                            "spring.kafka.bootstrap-servers=" + servers.bootstrap(),
                            "spring.kafka.consumer.group-id=" + servers.uniqueName("listener"),
                            "spring.kafka.consumer.auto-offset-reset=earliest",
                            "spring.kafka.consumer.value-deserializer=" + JacksonJsonDeserializer.class.getName(),
                            "spring.kafka.consumer.properties.spring.json.value.default.type=" + Order.class.getName())
                    .initializers((GenericApplicationContext context) -> {
                        context.getBeanFactory().registerSingleton("dataSource", database.pool);
                        context.registerBean("listener", listener, work);
                    })
                    .run()) {
                result = work.await(() -> true);
            }
            work.audit(List.of());
            if (adopted) {
                sink.auditStore(job.topic(), 0, 0);
            }
            return result;
        }
    }
}
