package io.messagingfailure.internal.jdbc.operator;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.ActionResult;
import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.DeadLetterCounts;
import io.messagingfailure.deadletter.DeadLetterDetail;
import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.DeadLetterSummary;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.FailureBucket;
import io.messagingfailure.deadletter.FailureGroup;
import io.messagingfailure.deadletter.HistoryEntry;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.deadletter.Page;
import io.messagingfailure.deadletter.ReplayProgress;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.internal.jdbc.Tables;
import io.messagingfailure.internal.operations.Action;
import io.messagingfailure.internal.operations.Repairs;
import io.messagingfailure.internal.runtime.HandlerRunners;
import java.time.Clock;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** {@link DeadLetters} on the store's tables. */
public final class JdbcDeadLetters implements DeadLetters {

    private final Access access;
    private final Repairs.Options options;

    /**
     * @param tables asked on every call, so the database need not be there yet
     * @param visibleGroups the consumer groups that it reaches beside those of its handlers, or "*"
     */
    public JdbcDeadLetters(
            Supplier<Tables> tables,
            HandlerRunners local,
            String application,
            List<String> visibleGroups,
            Clock clock) {
        this(new Access(tables, local, application, visibleGroups, clock), Repairs.Options.NONE);
    }

    JdbcDeadLetters(Access access, Repairs.Options options) {
        this.access = access;
        this.options = options;
    }

    @Override
    public DeadLetterCounts count(DeadLetterFilter filter) {
        return access.attempt(
                "count the dead letters", tables -> census(tables, filter).counts());
    }

    @Override
    public List<FailureGroup> groups(DeadLetterFilter filter) {
        return access.attempt(
                "group the dead letters", tables -> census(tables, filter).groups());
    }

    @Override
    public List<FailureBucket> timeline(DeadLetterFilter filter, int maxBuckets) {
        Access.requireSize("number of buckets", maxBuckets, 2);
        return access.attempt(
                "count the dead letters", tables -> census(tables, filter).timeline(tables, filter, maxBuckets));
    }

    @Override
    public Page<DeadLetterSummary> list(DeadLetterFilter filter, @Nullable String after, int size) {
        Access.requireSize("page size", size, 1);
        return access.attempt(
                "list the dead letters",
                tables -> listing(tables).page(filter, Condition.ofHeader(tables, options.header()), after, size));
    }

    @Override
    public DeadLetterDetail show(long id) {
        return access.attempt(
                "read dead letter " + id, tables -> listing(tables).show(id));
    }

    private Census census(Tables tables, DeadLetterFilter filter) {
        return Census.take(tables, access.scope(tables), filter, Condition.ofHeader(tables, options.header()));
    }

    private Listing listing(Tables tables) {
        return new Listing(tables, access.scope(tables), access.readers(tables));
    }

    @Override
    public List<HistoryEntry> history(long id) {
        return access.attempt(
                "read the history of dead letter " + id, tables -> new History(tables, access.scope(tables)).of(id));
    }

    @Override
    public ActionResult replay(Selection selection, String actor) {
        Audit.requireActor(actor);
        return access.attempt(
                "queue the replay", tables -> new BulkAction(access, tables, selection, options, true).run(actor));
    }

    @Override
    public ActionResult editAndReplay(Selection one, byte @Nullable [] value, String actor) {
        Audit.requireActor(actor);
        if (one.ids().size() != 1) {
            throw OperationException.invalid("An edit takes exactly one dead letter, selected by its id.");
        }
        return access.attempt(
                "edit dead letter " + one.ids().get(0),
                tables -> new Edit(access, tables, one, options).run(value, actor));
    }

    @Override
    public ReplayProgress progress(long actionId) {
        return access.attempt(
                "read the progress of a replay",
                tables -> requireNonNull(access.trail(tables).replay(actionId).progress()));
    }

    @Override
    public void cancel(long actionId, String actor) {
        Audit.requireActor(actor);
        access.attempt("cancel replay " + actionId, tables -> {
            new RunningReplay(access, tables, actionId).cancel(actor);
            return actionId;
        });
    }

    @Override
    public ActionResult discard(Selection selection, String actor) {
        Audit.requireActor(actor);
        return access.attempt(
                "discard dead letters", tables -> new BulkAction(access, tables, selection, options, false).run(actor));
    }

    @Override
    public Page<AuditEntry> audit(@Nullable String after, int size) {
        Access.requireSize("page size", size, 1);
        Page<Action> page = access.attempt(
                "read the audit trail", tables -> access.trail(tables).page(null, after, size));
        return new Page<>(page.items().stream().map(Action::entry).toList(), page.next());
    }
}
