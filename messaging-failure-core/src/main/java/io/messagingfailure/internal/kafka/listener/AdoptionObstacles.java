package io.messagingfailure.internal.kafka.listener;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ConsumerAwareListenerErrorHandler;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.listener.ContainerGroupSequencer;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.adapter.BatchMessagingMessageListenerAdapter;
import org.springframework.kafka.listener.adapter.KafkaBackoffAwareMessageListenerAdapter;
import org.springframework.kafka.listener.adapter.RecordMessagingMessageListenerAdapter;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;
import org.springframework.util.StringUtils;

/** Finds what a listener does that a handler cannot. Each text says what it is, and what to do in its place. */
final class AdoptionObstacles {

    /** Types that may be absent from the class path. */
    private static final Pattern REACTIVE = Pattern.compile(
            "(reactor\\.core|org\\.reactivestreams|io\\.reactivex|io\\.smallrye\\.mutiny|kotlinx\\.coroutines)\\..*"
                    + "|java\\.util\\.concurrent\\.Flow\\$.*");

    private static final String STEER = " Pause and resume through the KafkaListenerEndpointRegistry, and throw to have"
            + " a record delivered again.";
    private static final String SEEK =
            " To read from elsewhere, reset the group's offsets while the handler is stopped.";
    private static final String FINISH = " Finish the work before the method returns, and set the handler's parallelism"
            + " to run several calls at once.";

    private final ListenerSetup setup;
    private final ConfigurableListableBeanFactory beans;
    private final List<String> found = new ArrayList<>();

    private AdoptionObstacles(ListenerSetup setup, ConfigurableListableBeanFactory beans) {
        this.setup = setup;
        this.beans = beans;
    }

    static List<String> of(
            KafkaListenerEndpoint endpoint, MessageListenerContainer container, ConfigurableListableBeanFactory beans) {
        if (!(endpoint instanceof MethodKafkaListenerEndpoint)) {
            return List.of("its endpoint is no method of a bean. Declare it with @KafkaListener.");
        } else if (container.getClass() != ConcurrentMessageListenerContainer.class) {
            return List.of("its container is a " + container.getClass().getName()
                    + ". Use a plain ConcurrentKafkaListenerContainerFactory.");
        }
        AdoptionObstacles obstacles = new AdoptionObstacles(new ListenerSetup(endpoint, container), beans);
        obstacles.checkCode();
        obstacles.checkContainer();
        obstacles.checkConsumerInterceptors();
        return obstacles.found;
    }

    private void refuse(boolean condition, String text) {
        if (condition) {
            found.add(text);
        }
    }

    private void checkCode() {
        refuse(setup.hasParameter(Consumer.class), "it has a Consumer parameter. Remove that." + STEER);
        refuse(
                setup.errorHandler() instanceof ConsumerAwareListenerErrorHandler,
                "its errorHandler takes the Consumer. Make it a plain KafkaListenerErrorHandler." + STEER);
        refuse(setup.bean() instanceof ConsumerSeekAware, "it seeks, as a ConsumerSeekAware. Remove that." + SEEK);
        refuse(
                setup.methods().stream().anyMatch(AdoptionObstacles::returnsEarly),
                "it has an asynchronous result." + FINISH);
        refuse(setup.methods().stream().anyMatch(this::isAsync), "it is @Async." + FINISH);
    }

    private static boolean returnsEarly(Method method) {
        Class<?> type = method.getReturnType();
        return Future.class.isAssignableFrom(type)
                || CompletionStage.class.isAssignableFrom(type)
                || REACTIVE.matcher(type.getName()).matches()
                || KotlinDetector.isSuspendingFunction(method);
    }

    private boolean isAsync(Method method) {
        Class<?> type = setup.userClass();
        return AnnotatedElementUtils.hasAnnotation(ClassUtils.getMostSpecificMethod(method, type), Async.class)
                || AnnotatedElementUtils.hasAnnotation(type, Async.class);
    }

    private void checkContainer() {
        Object adapter = setup.adapter();
        if (adapter instanceof KafkaBackoffAwareMessageListenerAdapter) {
            found.add("it has retry topics, by @RetryableTopic or a RetryTopicConfiguration. Let them drain, remove"
                    + " that, and use a scheduleRetry rule, which keeps key order.");
        } else if (!(adapter instanceof RecordMessagingMessageListenerAdapter
                || adapter instanceof BatchMessagingMessageListenerAdapter)) {
            found.add("an advice chain or a customizer has replaced its container's message listener with a "
                    + adapter.getClass().getName() + ". Do that work in a RecordInterceptor or a BatchInterceptor.");
        }
        refuse(
                !ObjectUtils.isEmpty(setup.properties().getTopicPartitions()),
                "it assigns its partitions manually. Use topics in place of topicPartitions.");
        refuse(
                setup.properties().getConsumerRebalanceListener() instanceof ConsumerAwareRebalanceListener,
                "its container has a ConsumerAwareRebalanceListener, which may seek or commit. Remove that." + SEEK);
        refuse(setup.properties().isAsyncAcks(), "its container has asyncAcks." + FINISH);
        refuse(
                setup.isBatch() && setup.properties().isSubBatchPerPartition(),
                "its container has subBatchPerPartition. Turn that off, and group the records in the method.");
        refuse(
                StringUtils.hasText(setup.endpoint().getGroup())
                        && beans.getBeanNamesForType(ContainerGroupSequencer.class, false, false).length > 0,
                "a ContainerGroupSequencer would wait for its idle events, and a handler has none. Remove its"
                        + " containerGroup.");
    }

    /** Kafka would log the ClassCastException of each poll, and go on without the interceptor. */
    private void checkConsumerInterceptors() {
        Object setting = AdoptedListener.consumerConfig(setup).get(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG);
        Collection<?> entries = setting instanceof Collection<?> several
                ? several
                : StringUtils.commaDelimitedListToSet(setting == null ? "" : setting.toString());
        for (Object entry : entries) {
            String name = entry instanceof Class<?> type
                    ? type.getName()
                    : entry.toString().strip();
            refuse(
                    ClassUtils.isPresent(name, beans.getBeanClassLoader()) && takesDecodedRecords(name),
                    "its ConsumerInterceptor " + name + " takes decoded records, and a handler's consumer reads bytes."
                            + " Make it a RecordInterceptor or a BatchInterceptor.");
        }
    }

    private boolean takesDecodedRecords(String className) {
        Class<?> type = ClassUtils.resolveClassName(className, beans.getBeanClassLoader());
        return Stream.of(ResolvableType.forClass(type)
                        .as(ConsumerInterceptor.class)
                        .getGenerics())
                .anyMatch(part -> !part.toClass().isAssignableFrom(byte[].class));
    }
}
