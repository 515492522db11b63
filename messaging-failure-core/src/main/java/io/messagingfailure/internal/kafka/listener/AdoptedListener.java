package io.messagingfailure.internal.kafka.listener;

import io.messagingfailure.internal.kafka.handler.HandlerCode;
import io.messagingfailure.internal.kafka.handler.InvalidHandlerException;
import io.messagingfailure.internal.kafka.handler.RetryAnnotations;
import io.messagingfailure.outbox.Outbox;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** A {@code @KafkaListener} that runs as a handler, with the settings that it had. */
public final class AdoptedListener implements HandlerCode {

    private final String name;
    private final ListenerSetup setup;
    private final BeanFactory beans;
    private final OwnTransactions transactions;
    private final AdoptedKafkaMessageListenerContainer container;

    private final BitSet laneNumbers = new BitSet();
    private @Nullable Replies replies;

    AdoptedListener(String name, ListenerSetup setup, BeanFactory beans) {
        this.name = name;
        this.setup = setup;
        this.beans = beans;
        this.transactions = new OwnTransactions(setup, beans);
        this.container = new AdoptedKafkaMessageListenerContainer(setup.container());
    }

    public String name() {
        return name;
    }

    /** What the registry holds for it. */
    public AdoptedKafkaMessageListenerContainer container() {
        return container;
    }

    ListenerSetup setup() {
        return setup;
    }

    BeanFactory beans() {
        return beans;
    }

    /** Whether it has {@code @SendTo} or returns messages. It then needs {@link #replyThrough} before it runs. */
    public boolean mayReply() {
        return Replies.arePossible(setup);
    }

    /**
     * Sends its replies through the outbox.
     *
     * @throws InvalidHandlerException if the outbox would not send what the listener's reply template does
     */
    public void replyThrough(Outbox outbox, ProducerFactory<?, ?> producers, TransactionOperations transactions) {
        replies = new Replies(name, setup, outbox, producers, transactions);
    }

    @Nullable
    Replies replies() {
        return replies;
    }

    /** Observations name a listener with the number of its consumer, as in {@code orders-0}. */
    synchronized int takeLaneNumber() {
        int number = laneNumbers.nextClearBit(0);
        laneNumbers.set(number);
        return number;
    }

    synchronized void returnLaneNumber(int number) {
        laneNumbers.clear(number);
    }

    public int concurrency() {
        return setup.container().getConcurrency();
    }

    public ConsumerFactory<?, ?> consumerFactory() {
        return setup.consumerFactory();
    }

    /** What its own consumers would have been made from. */
    public Map<String, Object> consumerConfig() {
        return consumerConfig(setup);
    }

    static Map<String, Object> consumerConfig(ListenerSetup setup) {
        Map<String, Object> config = new HashMap<>(setup.consumerFactory().getConfigurationProperties());
        Properties given = setup.properties().getKafkaConsumerProperties();
        Map<String, Object> own = new HashMap<>();
        given.stringPropertyNames().forEach(key -> own.put(key, given.getProperty(key)));
        given.forEach((key, value) -> own.put(key.toString(), value));
        // spring-kafka takes these two from attributes of their own, and never from the properties.
        own.remove(ConsumerConfig.GROUP_ID_CONFIG);
        own.remove(ConsumerConfig.CLIENT_ID_CONFIG);
        config.putAll(own);
        if (setup.properties().getGroupId() != null) {
            config.put(ConsumerConfig.GROUP_ID_CONFIG, setup.properties().getGroupId());
        }
        if (StringUtils.hasText(setup.properties().getClientId())) {
            config.put(ConsumerConfig.CLIENT_ID_CONFIG, setup.properties().getClientId());
        }
        config.putIfAbsent(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "latest");
        return config;
    }

    @Override
    public boolean takesOne() {
        return !setup.isBatch();
    }

    /** Of several methods' attributes, one that sets an isolation. */
    @Override
    public @Nullable TransactionAttribute transactionAttribute() {
        return transactions.attributes().stream()
                .max(Comparator.comparingInt(TransactionAttribute::getIsolationLevel))
                .orElse(null);
    }

    @Override
    public Optional<String> retryAnnotation() {
        Class<?> type = setup.userClass();
        return setup.methods().stream()
                .flatMap(method -> RetryAnnotations.find(ClassUtils.getMostSpecificMethod(method, type), type).stream())
                .findFirst();
    }

    /** Whether this failure has rolled back a transaction of the listener's own. */
    boolean rollsBackOn(Throwable failure) {
        return transactions.attributes().stream().anyMatch(attribute -> attribute.rollbackOn(failure));
    }

    /**
     * Why running it in the lane's transaction would change what it does, or null if that would not.
     *
     * @param onStore whether a manager's transactions are on the store's {@code DataSource}
     */
    public @Nullable String whyAtLeastOnce(Predicate<PlatformTransactionManager> onStore) {
        String apart = transactions.whyApart(onStore);
        if (apart != null) {
            return apart;
        } else if (setup.errorHandler() != null) {
            return "it has an errorHandler";
        } else if (setup.splitsBatches()) {
            return "it has a BatchToRecordAdapter";
        }
        return retryAnnotation().map(annotation -> "it has " + annotation).orElse(null);
    }

    /** A container's Kafka transaction includes the offsets, so to go on without it is a choice for the user. */
    public void refuseContainerTransactions() {
        if (setup.hasContainerTransactions()) {
            throw new InvalidHandlerException(
                    "The listener '" + name + "' runs in its container's transaction. As a handler, what it sends to"
                            + " Kafka could be sent again after a crash.",
                    "Accept that with messaging.handlers." + name + ".batch.transactional=true, which commits its"
                            + " Kafka transaction with the lane's. Or add it to messaging.listeners.exclude.");
        }
    }

    /**
     * The line that the start-up logs.
     *
     * @param whyAtLeastOnce null if it runs in the lane's transaction
     */
    public String describe(@Nullable String whyAtLeastOnce) {
        String guarantee = whyAtLeastOnce == null
                ? "Its writes to the store's DataSource are exactly once"
                : "It stays at least once, because " + whyAtLeastOnce;
        return "Handler '%s' adopts the @KafkaListener %s. %s. What no longer applies: %s"
                .formatted(name, this, guarantee, String.join(", ", dropped(whyAtLeastOnce == null)));
    }

    private List<String> dropped(boolean transactional) {
        ContainerProperties properties = setup.properties();
        Object errorHandler = setup.container().getCommonErrorHandler();
        Object rebalances = properties.getConsumerRebalanceListener();
        List<String> dropped = new ArrayList<>();
        dropped.add("its container's error handler" + (errorHandler == null ? "" : " (" + classOf(errorHandler) + ")"));
        dropped.add("ack mode " + properties.getAckMode());
        dropped.add("container events");
        if (rebalances != null && !classOf(rebalances).startsWith(AbstractMessageListenerContainer.class.getName())) {
            dropped.add("the rebalance listener " + classOf(rebalances));
        }
        List<Map.Entry<String, Boolean>> settings = List.of(
                Map.entry(
                        "the timer spring.kafka.listener",
                        properties.isMicrometerEnabled() && !properties.isObservationEnabled()),
                Map.entry("its container's transaction manager", setup.hasContainerTransactions()),
                Map.entry("idleEventInterval", properties.getIdleEventInterval() != null),
                Map.entry("idlePartitionEventInterval", properties.getIdlePartitionEventInterval() != null),
                Map.entry("idleBetweenPolls", properties.getIdleBetweenPolls() > 0),
                Map.entry("missingTopicsFatal", properties.isMissingTopicsFatal()),
                Map.entry("commitCallback", properties.getCommitCallback() != null),
                Map.entry("offsetAndMetadataProvider", properties.getOffsetAndMetadataProvider() != null),
                Map.entry("listenerTaskExecutor", properties.getListenerTaskExecutor() != null),
                Map.entry("changeConsumerThreadName", setup.container().isChangeConsumerThreadName()),
                Map.entry("the timeout of its @Transactional", transactional && hasTransactionTimeout()));
        settings.stream().filter(Map.Entry::getValue).forEach(setting -> dropped.add(setting.getKey()));
        return dropped;
    }

    private boolean hasTransactionTimeout() {
        return transactions.attributes().stream()
                .anyMatch(attribute -> attribute.getTimeout() != TransactionDefinition.TIMEOUT_DEFAULT);
    }

    private static String classOf(Object object) {
        return ClassUtils.getUserClass(object).getName();
    }

    /** Names the class, and the method if there is only one. */
    @Override
    public String toString() {
        String type = setup.userClass().getName();
        return setup.methods().size() == 1 ? type + "." + setup.methods().get(0).getName() : type;
    }
}
