package io.messagingfailure.internal.port;

import java.util.List;

/**
 * What operators have asked of a handler. It lives in the database, so it reaches every instance. The counters only
 * matter by changing.
 *
 * @param paused whether the handler is to do nothing
 * @param resumes changes when a handler that has stopped or is backing off is to try again now
 * @param releases changes when a suspended handler is to release rows now
 * @param revision changes when dead letters of the group were queued for replay or discarded, or a replay was stopped
 * @param requests the latest ones about waiting messages, the oldest first
 */
public record Control(boolean paused, long resumes, long releases, long revision, List<WaitingRequest> requests) {

    public static final Control INITIAL = new Control(false, 0, 0, 0);

    /** With no request about waiting messages. */
    public Control(boolean paused, long resumes, long releases, long revision) {
        this(paused, resumes, releases, revision, List.of());
    }
}
