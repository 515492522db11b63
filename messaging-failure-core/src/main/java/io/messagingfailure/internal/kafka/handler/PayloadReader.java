package io.messagingfailure.internal.kafka.handler;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.operations.Payloads;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.Handler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Reads records for one request, with deserializers that are set up as their handlers' are. Those run on a thread of
 * their own, since they may wait for a schema registry that is down.
 */
public final class PayloadReader implements Payloads.Reader {

    private static final long PATIENCE_SECONDS = 5;

    private final List<HandlerInfo> handlers;
    private final Function<String, Handler> factory;
    private final ExecutorService thread;

    /** Only {@link #thread} uses it. */
    private final Map<String, Handler> opened = new HashMap<>();

    private boolean timedOut;

    /** @param factory makes a handler by its name, as for a lane */
    public PayloadReader(List<HandlerInfo> handlers, Function<String, Handler> factory) {
        this.handlers = handlers;
        this.factory = factory;
        CustomizableThreadFactory threads = new CustomizableThreadFactory("messaging-payload-reader-");
        threads.setDaemon(true);
        this.thread = Executors.newSingleThreadExecutor(threads);
    }

    @Override
    public Payloads.@Nullable Reading read(String group, Envelope record) {
        HandlerInfo handler = handlers.stream()
                .filter(one -> one.group().equals(group) && one.reads(record.topic()))
                .findFirst()
                .orElse(null);
        if (handler == null) {
            return null;
        }
        if (!timedOut) {
            Future<Optional<Payloads.Reading>> reading = thread.submit(() -> decode(handler.name(), record));
            try {
                return reading.get(PATIENCE_SECONDS, TimeUnit.SECONDS).orElse(null);
            } catch (ExecutionException e) {
                return problem(e);
            } catch (TimeoutException e) {
                reading.cancel(true);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            timedOut = true;
        }
        return new Payloads.Reading(null, null, "The deserializer did not answer within " + PATIENCE_SECONDS + " s.");
    }

    private Optional<Payloads.Reading> decode(String handler, Envelope record) {
        Decoded decoded = opened.computeIfAbsent(handler, factory).decode(record);
        if (!(decoded instanceof Decoded.Item item)) {
            return decoded instanceof Decoded.Undecodable failure
                    ? Optional.of(problem(failure.cause()))
                    : Optional.empty();
        }
        return Optional.of(
                item.argument() instanceof ConsumerRecord<?, ?> whole
                        ? new Payloads.Reading(ObjectText.of(whole.key()), ObjectText.of(whole.value()), null)
                        : new Payloads.Reading(null, ObjectText.of(item.argument()), null));
    }

    private static Payloads.Reading problem(Throwable failure) {
        return new Payloads.Reading(
                null, null, NestedExceptionUtils.getMostSpecificCause(failure).toString());
    }

    @Override
    public void close() {
        thread.execute(() -> opened.values().forEach(Handler::close));
        thread.shutdown();
    }
}
