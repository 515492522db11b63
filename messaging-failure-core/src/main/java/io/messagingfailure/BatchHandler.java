package io.messagingfailure;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method of a bean, or a bean class with one public method, as the handler of Kafka topics.
 *
 * <p>The method returns {@code void} and takes one parameter: {@code List<T>}, {@code T[]},
 * {@code List<ConsumerRecord<K, T>>}, or one {@code T} or {@code ConsumerRecord<K, T>} (a batch of one; {@code byte[]}
 * is one payload). It is called inside a transaction of the store's {@code DataSource}, and never
 * with an empty batch. With a {@link #concurrency()} or {@link #parallelism()} above one, several threads call it at
 * once.
 *
 * <p>Every attribute accepts {@code ${...}} placeholders and {@code #{...}} expressions, which are resolved once, at
 * start-up.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface BatchHandler {

    /**
     * The handler's name in properties, rules, meters, logs and dead letters. It is not the consumer group. The
     * default is the bean's name, followed by a hyphen and the method's name if the bean has several handlers.
     */
    String name() default "";

    /** The topics to read. Give these or {@link #topicPattern()}. */
    String[] topics() default {};

    /** A regular expression that the whole name of a topic must match. */
    String topicPattern() default "";

    /** The consumer group. The default is {@code spring.kafka.consumer.group-id}. */
    String groupId() default "";

    /** The number of lanes, each a consumer and a thread. The default is one. */
    String concurrency() default "";

    /**
     * The most calls at once in this instance, over all lanes and whatever the number of partitions. Messages with one
     * key keep their order, and are never in two calls at once. With the default of one, each lane makes its own calls,
     * one after the other.
     */
    String parallelism() default "";

    /** Whether the handler starts with the application. The default is that it does. */
    String autoStartup() default "";

    /** The name of the {@code ConsumerFactory} bean to take settings and deserializers from. */
    String consumerFactory() default "";

    /** Kafka consumer properties for this handler alone, each as {@code name=value}. */
    String[] properties() default {};

    /**
     * Hands the handler only the last message of a batch for each value of this selector. The messages that it
     * supersedes share its fate. Messages whose value is null never merge, nor do those of different partitions.
     *
     * <p>A selector is {@code key} (the Kafka key's bytes), {@code header:name}, or a SpEL expression, without
     * {@code #{}}, over the {@code ConsumerRecord}, such as {@code value.customerId}.
     */
    String coalesceBy() default "";

    /**
     * Drops a message whose id, given by a {@linkplain #coalesceBy() selector}, belongs to one that was handled
     * before. A message without an id is always handled.
     */
    String deduplicateBy() default "";

    /**
     * Calls the handler only with messages that agree on this {@linkplain #coalesceBy() selector}, such as a tenant,
     * and passes the value to each {@link TransactionHook}.
     */
    String groupBy() default "";
}
