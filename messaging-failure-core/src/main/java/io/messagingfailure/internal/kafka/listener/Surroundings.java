package io.messagingfailure.internal.kafka.listener;

import io.messagingfailure.internal.port.Failures;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.listener.ThreadStateProcessor;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.kafka.support.micrometer.KafkaListenerObservation;
import org.springframework.kafka.support.micrometer.KafkaListenerObservation.DefaultKafkaListenerObservationConvention;
import org.springframework.kafka.support.micrometer.KafkaRecordReceiverContext;

/** What record and batch listeners both expect around them: the thread's state, the observation and a consumer. */
final class Surroundings {

    private static final Log log = LogFactory.getLog(Surroundings.class);

    final Consumer<Object, Object> consumer;

    private final String name;
    private final String group;
    private final String listenerId;
    private final ContainerProperties properties;
    private final ObservationRegistry observations;

    Surroundings(AdoptedListener listener, String group, int lane) {
        this.name = listener.name();
        this.group = group;
        this.listenerId = listener.container().getListenerId() + "-" + lane;
        this.properties = listener.setup().properties();
        this.consumer = AbsentConsumer.of(name, group);
        ObservationRegistry own = properties.getObservationRegistry();
        if (!properties.isObservationEnabled()) {
            this.observations = ObservationRegistry.NOOP;
        } else {
            this.observations = own.isNoop()
                    ? listener.beans()
                            .getBeanProvider(ObservationRegistry.class)
                            .getIfUnique(() -> own)
                    : own;
        }
    }

    /** A container prepares its thread for each poll. Here that is done for each call, which may be on any thread. */
    void onPreparedThread(@Nullable ThreadStateProcessor interceptor, Runnable call) {
        KafkaUtils.setConsumerGroupId(group);
        try {
            if (interceptor != null) {
                interceptor.setupThreadState(consumer);
            }
            call.run();
        } finally {
            if (interceptor != null) {
                afterwards(() -> interceptor.clearThreadState(consumer));
            }
            KafkaUtils.clearConsumerGroupId();
        }
    }

    /** Runs {@code step}, which gives or throws its failure, in spring-kafka's observation of the record. */
    void observe(ConsumerRecord<?, ?> record, Supplier<@Nullable Throwable> step) {
        if (observations.isNoop()) {
            Throwable unused = step.get();
            return;
        }
        Observation observation = KafkaListenerObservation.LISTENER_OBSERVATION.observation(
                properties.getObservationConvention(),
                DefaultKafkaListenerObservationConvention.INSTANCE,
                () -> new KafkaRecordReceiverContext(record, listenerId, listenerId, group, () -> null),
                observations);
        observation.observe(() -> {
            Throwable failure = step.get();
            if (failure != null) {
                observation.error(failure);
            }
        });
    }

    /** A failure as a container passes it to its interceptor. */
    Exception wrapped(Throwable failure) {
        return new ListenerExecutionFailedException("Listener failed", group, failure);
    }

    /** Runs an interceptor's callback that comes too late to change what becomes of the records. */
    void afterwards(Runnable callback) {
        try {
            callback.run();
        } catch (RuntimeException e) {
            log.error("Handler '" + name + "' had an interceptor throw after the listener, which changes nothing: "
                    + Failures.summaryWithFrames(e));
        }
    }
}
