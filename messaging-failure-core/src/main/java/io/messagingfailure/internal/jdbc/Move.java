package io.messagingfailure.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetterInterceptor;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.jdbc.DeadLetterTable.Earlier;
import io.messagingfailure.internal.jdbc.DeadLetterTable.Entry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Store;
import io.messagingfailure.internal.port.StoreException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The one way from the inbox to the dead letters. */
record Move(InboxTable inbox, DeadLetterTable deadLetters, String group, String handler) {

    /** Does the work of {@link Store#moveToDeadLetters} in {@code transaction}, up to the commit. */
    List<DeadLetter> run(
            BoundTransaction transaction, List<InboxRow> offered, DeadLetterInterceptor interceptor, boolean holdKeys) {
        List<InboxRow> rows = inbox.takeFailed(offered);
        Map<Long, Earlier> earlier = deadLetters.lock(
                rows.stream().map(InboxRow::deadLetterId).filter(id -> id != 0).toList());
        List<Entry> entries = rows.stream()
                .map(row -> entry(row, earlier.get(row.deadLetterId()), interceptor))
                .toList();
        try {
            transaction.finishApplicationWork();
            transaction.requireIntact();
        } catch (Throwable e) {
            throw SqlErrors.explain("commit what the dead-letter interceptors wrote", e);
        }

        Map<Boolean, List<Entry>> isNew = entries.stream()
                .collect(Collectors.partitioningBy(entry -> entry.letter().id() == 0));
        Iterator<Long> newIds =
                deadLetters.insert(requireNonNull(isNew.get(true))).iterator();
        deadLetters.takeBack(requireNonNull(isNew.get(false)), earlier.values());
        if (holdKeys) {
            inbox.insert(rows.stream()
                    .filter(row ->
                            row.seq() == row.winnerSeq() && row.envelope().key() != null)
                    .map(InboxRow::stub)
                    .toList());
        }

        List<DeadLetter> stored = new ArrayList<>();
        for (Entry entry : entries) {
            DeadLetter letter = entry.letter();
            long id = letter.id() == 0 ? newIds.next() : letter.id();
            stored.add(new DeadLetter(id, handler, group, letter.envelope(), letter.attempts(), letter.failure()));
        }
        return stored;
    }

    private Entry entry(InboxRow row, @Nullable Earlier earlier, DeadLetterInterceptor interceptor) {
        DeadLetter original = new DeadLetter(
                earlier == null ? 0 : earlier.id(),
                handler,
                group,
                row.envelope(),
                row.attempts().failures(),
                requireNonNull(row.failure()));
        return new Entry(
                intercept(original, interceptor),
                row.seq(),
                row.winnerSeq(),
                earlier == null ? 0 : earlier.replays() + 1);
    }

    private static DeadLetter intercept(DeadLetter original, DeadLetterInterceptor interceptor) {
        try {
            DeadLetter changed = requireNonNull(interceptor.intercept(original), "The interceptor returned null");
            Envelope content = changed.envelope();
            return original.withEnvelope(
                            original.envelope().withValue(content.value()).withHeaders(content.headers()))
                    .withFailure(requireNonNull(changed.failure(), "The interceptor removed the failure"));
        } catch (Throwable e) {
            throw new StoreException(
                    "A DeadLetterInterceptor failed on " + original.envelope() + " with "
                            + e.getClass().getName() + ".",
                    e);
        }
    }
}
