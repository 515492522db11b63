package io.messagingfailure.deadletter;

import java.time.Instant;

/**
 * A dead letter without its key, value, headers, exception message and stack trace, so it is safe to show.
 *
 * @param group the consumer group
 * @param size about how many bytes the key, the value and the headers take in memory
 * @param failureGroup its {@link FailureGroup#id()}
 * @param attempts how many attempts failed since it arrived or was last replayed
 * @param replays how many of its replays have failed
 * @param superseded whether coalescing put a later message in its place, whose fate it shares
 * @param overtaken whether a later message of its key has taken effect, so that a replay would put old state over new
 * @param orphan whether no handler reads its topic in its consumer group any more
 */
public record DeadLetterSummary(
        long id,
        String handler,
        String group,
        String topic,
        int partition,
        long offset,
        int size,
        Instant failedAt,
        String exceptionType,
        String rootCauseType,
        String frame,
        String failureGroup,
        int attempts,
        int replays,
        ReplayState state,
        boolean superseded,
        boolean orphan,
        boolean overtaken) {}
