package io.messagingfailure.internal.kafka;

import io.messagingfailure.internal.kafka.claim.Assignment;
import io.messagingfailure.internal.kafka.claim.Buffer;
import io.messagingfailure.internal.kafka.claim.ClaimingSource;
import io.messagingfailure.internal.port.Feed;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.Source;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/**
 * One lane's consumer, in a spring-kafka container of its own. None of it is a bean, so the application's own
 * listeners, error handlers and transaction managers neither affect it nor see it.
 */
public final class KafkaFeed implements Feed {

    private static final int BUFFERED_BATCHES = 4;

    private final Buffer buffer;
    private final ConsumerMember member;
    private final ConsumerContainer container;
    private final Source source;
    private volatile Runnable wakeLane = () -> {};
    private volatile @Nullable String failure;

    /** @param instance the same for the lanes that live and die together */
    public KafkaFeed(
            ConsumerSettings settings,
            int index,
            String instance,
            Positions positions,
            Topics topics,
            InstantSource clock) {
        Runnable wake = () -> wakeLane.run();
        buffer = new Buffer(
                settings.handler().group(),
                (int) Math.min(Integer.MAX_VALUE, (long) BUFFERED_BATCHES * settings.batchSize()),
                settings.batchBytes(),
                wake);
        PollBudget budget = new PollBudget(settings.batchBytes());
        MetadataUpdates updates = new MetadataUpdates(budget, clock);
        Obstacles obstacles = new Obstacles(settings.handler().group(), clock);
        member = new ConsumerMember(buffer, topics, settings, updates, obstacles, clock);
        source = new ClaimingSource(
                settings.claiming(),
                buffer,
                member,
                positions,
                instance,
                () -> UUID.randomUUID().toString(),
                clock);
        ConsumerLoop loop = new ConsumerLoop(
                buffer,
                member,
                new LogWatch(settings, buffer, topics, updates),
                new ReadCheck(settings, buffer, topics, updates, obstacles, clock),
                obstacles,
                budget,
                settings,
                wake,
                this::fail);
        container = new ConsumerContainer(
                settings.handler(), index, factory(settings, index, updates, budget), loop, obstacles, this::fail);
    }

    private void fail(String reason) {
        failure = reason;
        member.close();
    }

    @SuppressWarnings("unchecked")
    private static ConsumerFactory<byte[], byte[]> factory(
            ConsumerSettings settings, int index, MetadataUpdates updates, PollBudget budget) {
        Map<String, Object> config = settings.laneConfig(index);
        budget.install(config);
        var factory = new DefaultKafkaConsumerFactory<>(config, updates, budget, false);
        var application = (ConsumerFactory<byte[], byte[]>) settings.applicationFactory();
        factory.setBeanName("messaging." + settings.handler().name());
        application.getListeners().forEach(factory::addListener);
        application.getPostProcessors().forEach(factory::addPostProcessor);
        return factory;
    }

    @Override
    public Source source() {
        return source;
    }

    @Override
    public List<Partition> assigned() {
        return buffer.assignments().stream().map(Assignment::partition).toList();
    }

    @Override
    public void start(Runnable wake) {
        wakeLane = wake;
        container.start();
    }

    @Override
    public void beginStop() {
        member.close();
    }

    @Override
    public void stop(boolean laneStuck) {
        buffer.laneIsGone(laneStuck);
        container.stop();
    }

    @Override
    public @Nullable String failure() {
        return failure;
    }
}
