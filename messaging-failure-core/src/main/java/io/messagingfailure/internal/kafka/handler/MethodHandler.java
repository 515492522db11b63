package io.messagingfailure.internal.kafka.handler;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.json.JsonLibrary;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.Handler;
import io.messagingfailure.internal.port.Threads;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.core.ConsumerFactory;

/** Decodes records for a handler method and calls it. Each lane has its own. */
public final class MethodHandler implements Handler, AutoCloseable {

    private static final long DECODER_IDLE_SECONDS = 10;

    private final HandlerMethod method;
    private final boolean skipTombstones;
    private final boolean takesRecords;
    private final boolean needsRecord;
    private final boolean immutable;
    private final Selector coalesceBy;
    private final Selector deduplicateBy;
    private final Selector groupBy;
    private final PartReader values;

    /** Null if nothing looks at the decoded key. */
    private final @Nullable PartReader keys;

    /** Null if the application's own deserializer reads a part, since that need not be safe for two threads. */
    private final @Nullable ExecutorService decoder;

    private MethodHandler(HandlerMethod method, PartReaders readers, Selectors selectors, boolean skipTombstones) {
        Signature signature = method.signature();
        this.method = method;
        this.skipTombstones = skipTombstones;
        this.takesRecords = signature.takesRecords();
        this.immutable = !takesRecords && Types.isDeeplyImmutable(signature.value());
        this.coalesceBy = Selector.parse("coalesceBy", selectors.coalesceBy());
        this.deduplicateBy = Selector.parse("deduplicateBy", selectors.deduplicateBy());
        this.groupBy = Selector.parse("groupBy", selectors.groupBy());
        List<ExpressionSelector> expressions = Stream.of(coalesceBy, deduplicateBy, groupBy)
                .filter(ExpressionSelector.class::isInstance)
                .map(ExpressionSelector.class::cast)
                .toList();
        expressions.forEach(expression -> expression.checkAgainst(signature));
        this.needsRecord = takesRecords || !expressions.isEmpty();
        boolean needsKey = takesRecords || expressions.stream().anyMatch(ExpressionSelector::needsKey);
        this.values = readers.create(Part.VALUE, signature.value(), method);
        try {
            this.keys = needsKey ? readers.create(Part.KEY, signature.key(), method) : null;
        } catch (InvalidHandlerException e) {
            values.close();
            throw e;
        }
        this.decoder = values instanceof DeserializerReader || keys instanceof DeserializerReader ? null : decoder();
    }

    /** One thread, which exists only while there is a backlog. Newer work replaces what it has not begun. */
    private static ExecutorService decoder() {
        return new ThreadPoolExecutor(
                0,
                1,
                DECODER_IDLE_SECONDS,
                TimeUnit.SECONDS,
                new ArrayBlockingQueue<>(1),
                task -> Threads.detached(Thread.currentThread().getName() + "-decoder", task),
                new ThreadPoolExecutor.DiscardOldestPolicy());
    }

    /**
     * Sets up decoding for one lane.
     *
     * @param applicationFactory the factory whose deserializer instances are used, if it has any
     * @param consumerConfig that factory's configuration, with the handler's own properties applied
     * @param overriddenKeys the names of the handler's own properties
     * @param mapper asked only if something has to be read as JSON
     * @param skipTombstones whether a handler of plain values drops tombstones
     * @param classLoader loads deserializers that are given by name
     * @throws InvalidHandlerException if a deserializer cannot be set up, or a selector does not fit the method
     */
    public static MethodHandler create(
            HandlerMethod method,
            ConsumerFactory<?, ?> applicationFactory,
            Map<String, Object> consumerConfig,
            Set<String> overriddenKeys,
            Supplier<JsonLibrary> mapper,
            Selectors selectors,
            boolean skipTombstones,
            ClassLoader classLoader) {
        PartReaders readers = new PartReaders(
                new Deserializers(applicationFactory, consumerConfig, overriddenKeys, classLoader), mapper);
        return new MethodHandler(method, readers, selectors, skipTombstones);
    }

    @Override
    public Decoded decode(Envelope envelope) {
        byte[] bytes = envelope.value();
        if (bytes == null && !takesRecords) {
            return skipTombstones ? Decoded.SKIPPED : new Decoded.Tombstone(new TombstoneException());
        }
        try {
            if (bytes != null && !needsRecord) {
                return item(
                        envelope, values.read(envelope.topic(), () -> RecordReader.copyHeaders(envelope), bytes), null);
            }
            ConsumerRecord<?, ?> record = toRecord(envelope);
            return item(envelope, takesRecords ? record : requireNonNull(record.value()), record);
        } catch (DeserializerReader.Failed e) {
            return new Decoded.Undecodable(requireNonNull(e.getCause()), true);
        } catch (Throwable e) {
            return new Decoded.Undecodable(e, false);
        }
    }

    private Decoded item(Envelope envelope, Object argument, @Nullable ConsumerRecord<?, ?> record) {
        String id = SelectedValues.id(deduplicateBy.select(envelope, record));
        String group = SelectedValues.group(groupBy.select(envelope, record));
        return new Decoded.Item(
                argument,
                takesRecords && record != null ? record.value() : null,
                immutable,
                id == null ? null : SelectedValues.messageId(envelope.topic(), group, id),
                SelectedValues.coalesceKey(coalesceBy.select(envelope, record)),
                group);
    }

    /** As in Kafka's consumer, the record has the headers as the deserializers left them. */
    private ConsumerRecord<?, ?> toRecord(Envelope envelope) {
        Headers headers = RecordReader.copyHeaders(envelope);
        byte[] key = envelope.key();
        byte[] value = envelope.value();
        return RecordReader.record(
                envelope,
                key == null || keys == null ? null : keys.read(envelope.topic(), () -> headers, key),
                value == null ? null : values.read(envelope.topic(), () -> headers, value),
                headers);
    }

    @Override
    public @Nullable Executor decodingExecutor() {
        return decoder;
    }

    @Override
    public void delivering(Decoded.Item item, int attempt, long deadLetterId) {
        if (takesRecords) {
            DeliveryHeaders.set(((ConsumerRecord<?, ?>) item.argument()).headers(), attempt, deadLetterId);
        }
    }

    @Override
    public void handle(List<Decoded.Item> items) throws Throwable {
        KafkaOutput.register();
        method.invoke(items);
    }

    /** Closes the deserializers and the thread that were made for this lane. */
    @Override
    public void close() {
        if (decoder != null) {
            // An interrupt in a look-up of ids would close an H2 file for every other user too.
            decoder.shutdown();
        }
        values.close();
        if (keys != null) {
            keys.close();
        }
    }
}
