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
 *
 * <h2>Finding handlers</h2>
 *
 * <p>Handlers are found behind Spring's proxies. A lazy or scoped bean, or the product of a {@code FactoryBean}, may be
 * declared as an interface if the handler's class lies in the application's packages, or in that of its {@code @Bean}
 * method. It is then created at start-up. For a class from anywhere else, return the class itself.
 *
 * <h2>Advice</h2>
 *
 * <p>Once the method has thrown, the call has failed. Advice can translate the exception, but cannot swallow it or run the
 * method again. Advice that returns while the method still runs fails the call. If it returns before the method has
 * started, or skips it, the messages count as handled. Advice on a frozen or opaque proxy cannot be watched, so all but
 * {@code @Transactional} is refused there. Woven aspects, and proxies that are not Spring's, count as the handler's own
 * code. With {@code batch.transactional=false}, retry annotations and fallbacks are allowed.
 *
 * <p>An exception that rolls back a {@code @Transactional} service fails the call even if the handler catches it. The
 * dead letter names it as the root cause, but no rule sees it.
 *
 * <h2>Decoding</h2>
 *
 * <p>The deserializer is the first of: the handler's own property, the instance on the {@code ConsumerFactory}, and the
 * factory's property. An instance that the factory shares is called under its own monitor, and is configured with the
 * factory's properties only.  What Jackson and the selectors call must be thread-safe, and may run twice for a record.
 * With a value deserializer of your own, all decoding stays on the lane's thread. A failure
 * that {@code ErrorHandlingDeserializer} catches is still a failure, and never looks like a tombstone. A key of type
 * {@code Object} or {@code ?} is read as text.
 *
 * <p>One property that fits is enough for a JSON object. A type id does not count as one, nested objects are not checked,
 * and a {@code @JsonAnySetter} accepts any object. A number for a time must give a year from 0 to 9999, so milliseconds
 * from 1968 to 1977 pass for seconds. A timestamp may have a space in place of the {@code T}, unless a format is set.
 * Settings of your own on the mapper win. Jackson 2's annotations are noticed only if Jackson 2 is on the class path.
 *
 * <h2>Validation</h2>
 *
 * <p>{@code @Valid} on a {@code ConsumerRecord} checks the value; for the key, annotate its type argument. Groups come from
 * {@code @Validated} on the parameter, else the method, else the class. Constraints run inside the call's transaction.
 *
 * <h2>Delivery headers</h2>
 *
 * <p>{@code kafka_deliveryAttempt} is four bytes, big-endian: 1, plus the message's failed attempts. A replay starts at 2.
 * Bisecting, a bypass and a crash blame no message and do not count, so 1 does not prove that the record is new to the
 * handler. It and {@code messaging_replay} hide any headers of those names from Kafka, which the stored record keeps.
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

    /** The topics to read. An entry may be a comma-separated list. Give these or {@link #topicPattern()}. */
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
     *
     * <p>Calls of one lane never share a {@link #deduplicateBy()} id or a {@link #coalesceBy()} value. A handler of
     * batches gets calls of one partition each, and few waiting messages are spread over the free workers. A slow call
     * holds back only the keys in it. The lane reads on past their backlog, at 2,000 records a second while it finds
     * nothing else, until the inbox is full. A suspended handler probes with one call at a time.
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
     * before. A message without an id is always handled. The ids of messages that coalescing superseded count too.
     * Adding or changing {@link #groupBy()} changes the ids, so copies of earlier messages are not recognized.
     */
    String deduplicateBy() default "";

    /**
     * Calls the handler only with messages that agree on this {@linkplain #coalesceBy() selector}, such as a tenant,
     * and passes the value to each {@link TransactionHook}.
     */
    String groupBy() default "";
}
