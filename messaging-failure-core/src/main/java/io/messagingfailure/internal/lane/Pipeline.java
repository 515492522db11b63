package io.messagingfailure.internal.lane;

import java.util.List;
import java.util.function.BooleanSupplier;

/** Takes a batch one call further: skip overtaken replays, decode, drop duplicates, coalesce, choose the call, make it, settle. */
final class Pipeline {

    private static final long GATE_WAIT_MILLIS = 5;

    private final LaneContext context;
    private final Inbox inbox;
    private final OutageGuard guard;
    private final Quarantine quarantine;
    private final Settler settler;
    private final Overtaking overtaking;
    private final Judge judge;
    private final Decoding decoding;
    private final Caller caller;
    private final Watchdog watchdog;
    private final BooleanSupplier stopping;

    Pipeline(
            LaneContext context,
            Inbox inbox,
            OutageGuard guard,
            Quarantine quarantine,
            Settler settler,
            Watchdog watchdog,
            Lookahead lookahead,
            Overtaking overtaking,
            BooleanSupplier stopping) {
        this.context = context;
        this.inbox = inbox;
        this.guard = guard;
        this.quarantine = quarantine;
        this.settler = settler;
        this.overtaking = overtaking;
        this.stopping = stopping;
        this.watchdog = watchdog;
        this.judge = new Judge(context);
        this.decoding = new Decoding(context, judge, inbox, guard, watchdog, stopping);
        this.caller = new Caller(context, judge, settler, watchdog, lookahead, stopping);
    }

    /** @throws Bypassed if a failure is bypassed */
    void advance(Batch batch) {
        if (!batch.prepared) {
            overtaking.lookUp(batch);
        }
        overtaking.skipOvertaken(batch);
        if (!batch.prepared && !batch.careful) {
            decoding.decode(batch, batch.open);
            Coalescing.apply(batch, inbox, context.settings().holdKey());
        }
        batch.prepared = true;
        if (stopping.getAsBoolean()) {
            return;
        }
        Call call = Call.plan(batch, inbox, guard, context.settings());
        if (call.messages().isEmpty()) {
            settler.finish(batch);
        } else if (batch.careful) {
            runCarefully(batch, call);
        } else {
            run(batch, call);
        }
    }

    private void run(Batch batch, Call call) {
        decoding.decode(batch, call.messages());
        for (Message message : call.messages()) {
            if (message.verdict != null
                    || message.item == null
                    || message.itemUsed
                    || Deduplication.isSeen(message, batch.seenIds)) {
                return;
            }
        }
        caller.call(batch, call);
    }

    private void runCarefully(Batch batch, Call call) {
        Message message = call.messages().get(0);
        if (quarantine.isGuilty(message)) {
            message.verdict = judge.poison(new Quarantine.ProcessCrashException());
            return;
        }
        if (!context.gate().tryEnter(this, context.now(), context.settings().timeout())) {
            batch.notBefore = context.now() + GATE_WAIT_MILLIS;
            return;
        }
        try {
            quarantine.starting(message);
            settler.keep(List.of(message));
            try {
                run(batch, call);
            } catch (Bypassed e) {
                recordReturn(batch, message);
                throw e;
            }
            recordReturn(batch, message);
        } finally {
            context.gate().leave(this);
        }
    }

    private void recordReturn(Batch batch, Message message) {
        if (watchdog.wasStuck()) {
            return;
        }
        message.attempts = message.attempts.withStrikes(0);
        if (batch.open.contains(message)) {
            settler.keep(List.of(message));
        }
        quarantine.cleared(message);
    }
}
