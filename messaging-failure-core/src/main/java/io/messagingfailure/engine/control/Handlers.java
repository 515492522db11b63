package io.messagingfailure.engine.control;

import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.OperationException;
import java.util.List;

/**
 * Inspects and steers this application's handlers, by name. The bean is safe for many threads, and every method may
 * throw {@link OperationException}.
 *
 * <p>Pause, resume and release go through the database: they reach this instance at once and the others within about
 * a second, and {@link DeadLetters#audit} records them with their {@code actor}.
 */
public interface Handlers {

    /** Counts what the tables hold, without asking Kafka. It still answers when the dead letters cannot be read. */
    Overview overview();

    /** Reports on each handler, in name order. It waits up to two seconds for Kafka. */
    List<HandlerReport> list();

    /** Reports on one handler. It waits up to two seconds for Kafka. */
    HandlerReport show(String name);

    /** What a key waits for, in each partition where it does. The list is empty if it waits for nothing. */
    List<KeyWait> waitingFor(String name, byte[] key);

    /** Makes the handler do nothing, retries and replays included, until it is resumed. It outlasts a restart. */
    void pause(String name, String actor);

    /** Ends a pause, and makes a handler that is stopped by a failure, backing off or suspended try again now. */
    void resume(String name, String actor);

    /**
     * Makes a suspended handler dead-letter messages that still fail: all that are out of retries, and up to the outage
     * guard's threshold of others for each lane.
     */
    void release(String name, String actor);

    /** Starts the handler in this instance, unless it has been started. It is for {@code autoStartup = "false"}. */
    void start(String name);

    /** Stops the handler in this instance, which hands its partitions to the others, and waits until it has. */
    void stop(String name);
}
