package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.failure.Quarantine;
import io.messagingfailure.internal.port.OutboxUnavailableException;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.settle.Settler;
import java.util.HashSet;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Has the messages of a batch that is suspected of crashes carry a strike while the application's code runs. */
record Strikes(Settler settler, Quarantine quarantine) {

    Judgement.@Nullable Bypass around(Batch batch, List<Message> messages, Supplier<Judgement.@Nullable Bypass> code) {
        List<Message> struck = store(batch, messages);
        Judgement.Bypass bypass;
        try {
            bypass = code.get();
        } catch (StoreException e) {
            // The outbox can stay full for hours while the store works, and the next owner would take each strike for a
            // crash.
            if (e.getCause() instanceof OutboxUnavailableException) {
                takeBack(batch, struck);
            }
            throw e;
        }
        takeBack(batch, struck);
        return bypass;
    }

    /** Returns the messages that it has struck. */
    List<Message> store(Batch batch, List<Message> messages) {
        List<Message> struck = batch.isCrashSuspect()
                ? messages.stream().filter(Message::isUndecided).toList()
                : List.of();
        if (!struck.isEmpty()) {
            settler.keep(batch, struck, quarantine::strike);
        }
        return struck;
    }

    void takeBack(Batch batch, List<Message> struck) {
        List<Message> stillOpen = struck.isEmpty()
                ? struck
                : batch.open().stream().filter(new HashSet<>(struck)::contains).toList();
        if (!stillOpen.isEmpty()) {
            settler.keep(batch, stillOpen, quarantine::withoutStrike);
        }
    }
}
