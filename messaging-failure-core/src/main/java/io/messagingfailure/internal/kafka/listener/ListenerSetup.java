package io.messagingfailure.internal.kafka.listener;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.config.MultiMethodKafkaListenerEndpoint;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.listener.adapter.AbstractFilteringMessageListener;
import org.springframework.kafka.listener.adapter.BatchMessagingMessageListenerAdapter;
import org.springframework.kafka.listener.adapter.FilteringBatchMessageListenerAdapter;
import org.springframework.kafka.listener.adapter.FilteringMessageListenerAdapter;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;
import org.springframework.util.ClassUtils;

/**
 * What spring-kafka has made of one {@code @KafkaListener}. Some of it has no public getter, or none in every supported
 * version, and only this class reads those fields. One that is missing fails the start-up.
 */
record ListenerSetup(MethodKafkaListenerEndpoint<?, ?> endpoint, ConcurrentMessageListenerContainer<?, ?> container) {

    ListenerSetup(KafkaListenerEndpoint endpoint, MessageListenerContainer container) {
        this((MethodKafkaListenerEndpoint<?, ?>) endpoint, (ConcurrentMessageListenerContainer<?, ?>) container);
    }

    Object bean() {
        return endpoint.getBean();
    }

    Class<?> userClass() {
        return ClassUtils.getUserClass(AopProxyUtils.ultimateTargetClass(bean()));
    }

    List<Method> methods() {
        return endpoint instanceof MultiMethodKafkaListenerEndpoint<?, ?> several
                ? several.getMethods()
                : List.of(endpoint.getMethod());
    }

    boolean hasParameter(Class<?> type) {
        return methods().stream()
                .flatMap(method -> Stream.of(method.getParameterTypes()))
                .anyMatch(type::isAssignableFrom);
    }

    ContainerProperties properties() {
        return container.getContainerProperties();
    }

    /** What calls the method, behind the filter if there is one. */
    Object adapter() {
        Object listener = requireNonNull(properties().getMessageListener());
        return isFiltered() ? ((AbstractFilteringMessageListener<?, ?, ?>) listener).getDelegate() : listener;
    }

    boolean isBatch() {
        return adapter() instanceof BatchMessagingMessageListenerAdapter;
    }

    private boolean isFiltered() {
        Class<?> type = requireNonNull(properties().getMessageListener()).getClass();
        return type == FilteringMessageListenerAdapter.class || type == FilteringBatchMessageListenerAdapter.class;
    }

    @Nullable
    RecordFilterStrategy<Object, Object> filter() {
        return isFiltered() ? field(requireNonNull(properties().getMessageListener()), "recordFilterStrategy") : null;
    }

    @Nullable
    RecordInterceptor<Object, Object> recordInterceptor() {
        return field(container, "recordInterceptor");
    }

    @Nullable
    BatchInterceptor<Object, Object> batchInterceptor() {
        return field(container, "batchInterceptor");
    }

    ConsumerFactory<?, ?> consumerFactory() {
        return requireNonNull(field(container, "consumerFactory"));
    }

    @Nullable
    KafkaListenerErrorHandler errorHandler() {
        return field(endpoint, "errorHandler");
    }

    /** Whether a batch is given to the method record by record, with a recoverer for those that fail. */
    boolean splitsBatches() {
        return isBatch() && field(endpoint, "batchToRecordAdapter") != null;
    }

    @Nullable
    KafkaTemplate<Object, Object> replyTemplate() {
        return field(endpoint, "replyTemplate");
    }

    @Nullable
    ProducerInterceptor<Object, Object> replyInterceptor() {
        return field(requireNonNull(replyTemplate()), "producerInterceptor");
    }

    @SuppressWarnings({"deprecation", "removal"})
    boolean hasContainerTransactions() {
        return properties().getKafkaAwareTransactionManager() != null
                || properties().getTransactionManager() != null;
    }

    /** It is a setting of spring-kafka 4 only. */
    boolean observesRecordsInBatch() {
        String name = "recordObservationsInBatch";
        return new DirectFieldAccessor(properties()).isReadableProperty(name)
                && Boolean.TRUE.equals(field(properties(), name));
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <T> @Nullable T field(Object owner, String name) {
        return (T) new DirectFieldAccessor(owner).getPropertyValue(name);
    }
}
