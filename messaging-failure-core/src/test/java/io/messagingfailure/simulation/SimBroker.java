package io.messagingfailure.simulation;

import io.messagingfailure.internal.relay.Broker;
import io.messagingfailure.internal.relay.OutboxRow;
import io.messagingfailure.internal.relay.SendError;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Appends what relays publish, a few rows at a time. It keeps the contract of a {@link Broker}, and no more. */
final class SimBroker {

    private static final int PARTITIONS = 3;

    /** Everything that was appended, repeats included. */
    final List<OutboxRow> log = new ArrayList<>();

    final Set<Long> tooLarge = new HashSet<>();
    final Set<String> missingTopics = new HashSet<>();

    private final long[] leaderlessUntil = new long[PARTITIONS];
    private final Relays relays;

    SimBroker(Relays relays) {
        this.relays = relays;
    }

    /** @param process has the producer, which stands still or dies with it */
    Broker connect(Relays.Instance process) {
        return rows -> {
            Request request = new Request(process, rows);
            process.after(1 + relays.random.nextInt(5), request::proceed);
            return request.receipt;
        };
    }

    private final class Request {
        final CompletableFuture<Broker.Receipt> receipt = new CompletableFuture<>();
        final Relays.Instance process;
        final Deque<OutboxRow> open;
        final List<OutboxRow> confirmed = new ArrayList<>();
        final Set<Long> stoppedKeys = new HashSet<>();
        String error;

        Request(Relays.Instance process, List<OutboxRow> rows) {
            this.process = process;
            this.open = new ArrayDeque<>(rows);
        }

        void proceed() {
            for (int left = 1 + relays.random.nextInt(20); left > 0 && !open.isEmpty(); left--) {
                append(open.remove());
            }
            if (!open.isEmpty()) {
                process.after(1, this::proceed);
                return;
            }
            SendError failure = error == null ? null : new SendError(Instant.EPOCH, error, null);
            // A producer gives up on a missing leader or topic only after its timeout.
            process.after(
                    "Timeout".equals(error) ? relays.random.nextInt(30_000) : 1,
                    () -> receipt.complete(new Broker.Receipt(confirmed, failure, "TooLarge".equals(error))));
        }

        private void append(OutboxRow row) {
            int partition = Math.floorMod(row.keyHash(), PARTITIONS);
            if (stoppedKeys.contains(row.keyHash()) && relays.sabotage != Relays.Sabotage.GOING_ON) {
                return;
            } else if (tooLarge.contains(row.id())) {
                fail(row, "TooLarge");
            } else if (missingTopics.contains(row.record().topic())
                    || relays.clock.millis() < leaderlessUntil[partition]) {
                fail(row, "Timeout");
            } else if (relays.hits(relays.leaderLost, "lost leader")) {
                leaderlessUntil[partition] = relays.clock.millis() + relays.random.nextInt(15_000);
                if (relays.random.nextBoolean()) {
                    log.add(row);
                }
                fail(row, "Timeout");
            } else {
                log.add(row);
                confirmed.add(row);
            }
        }

        private void fail(OutboxRow row, String type) {
            stoppedKeys.add(row.keyHash());
            error = "TooLarge".equals(error) ? error : type;
        }
    }
}
