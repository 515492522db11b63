package io.messagingfailure.internal.operations;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.deadletter.Page;
import io.messagingfailure.deadletter.Selection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the endpoint does with dead letters beyond {@link DeadLetters}. Every method may throw {@link OperationException}. */
public interface Repairs {

    /**
     * What one request adds to the methods of {@link DeadLetters}.
     *
     * @param header what the dead letters of a filter must have too
     * @param requestId the caller's name for the action, by which to find it while its answer is outstanding or lost
     * @param edits how many edits the dead letter had when an edit's author read it
     */
    record Options(
            @Nullable Header header,
            @Nullable String requestId,
            @Nullable Long edits) {

        public static final Options NONE = new Options(null, null, null);
    }

    DeadLetters with(Options options);

    /** The audit trail with the outcomes, or only the actions with this request id. */
    Page<Action> actions(@Nullable String requestId, @Nullable String after, int size);

    Action replay(long actionId);

    /** Why what is left of a replay gets nowhere for now, as sentences. */
    List<String> obstacles(long actionId);

    /** The keys of these dead letters, each cut to {@code maxBytes}. One with no key is left out. */
    Map<Long, byte[]> keys(List<Long> ids, int maxBytes);

    /** The selected dead letters by rising id, up to either limit but at least one. */
    Page<DeadLetter> records(Selection selection, @Nullable Header header, long after, int size, long maxBytes);
}
