package io.messagingfailure.simulation;

import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.MessageId;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.WaitingRequest;
import java.util.List;

/** Notes what the simulated store commits, so that the promises can be checked. */
interface Witness {

    /** For rows that no world has sent. */
    Witness NONE = new Witness() {};

    /** Before the tables change. */
    default void settling(Tables tables, Settlement settlement, List<Sent> writes) {}

    default void deadLettered(Tables tables, InboxRow row) {}

    /** Knows each row as a message that its world has sent. */
    record Of(World world) implements Witness {

        @Override
        public void settling(Tables tables, Settlement settlement, List<Sent> writes) {
            for (Settlement.ReplayDone done : settlement.replaysDone()) {
                Sent sent =
                        world.of(tables.letters.get(done.deadLetterId()).row().envelope());
                if (tables.includingOvertaken.contains(done.deadLetterId())) {
                    tables.forced.add(sent);
                }
                if (!writes.contains(sent)
                        && sent.messageId != null
                        && tables.messageIds.contains(MessageId.of(sent.messageId))) {
                    world.faults.struck.merge("replay of a duplicate", 1, Integer::sum);
                }
            }
            for (InboxRow row : settlement.updated()) {
                InboxRow stored = tables.inbox(row.id().partition()).get(row.seq());
                if (row.state() == RowState.FAILED
                        && stored != null
                        && row.failure().equals(stored.failure())
                        && tables.control.requests().stream().anyMatch(WaitingRequest::givesUp)) {
                    world.givenUp.add(world.of(row.envelope()));
                }
            }
            List<Sent> skipped = settlement.replaysSkipped().stream()
                    .filter(replay -> !tables.runOf(replay.deadLetterId()).stopped())
                    .map(replay -> world.of(
                            tables.letters.get(replay.deadLetterId()).row().envelope()))
                    .toList();
            for (Sent sent : skipped) {
                world.faults.struck.merge("overtaken replay", 1, Integer::sum);
                world.check(
                        Promise.isOvertaken(world, sent)
                                || skipped.stream().anyMatch(winner -> Promise.maySupersede(winner, sent)),
                        sent + " is skipped, but nothing has overtaken it");
            }
        }

        @Override
        public void deadLettered(Tables tables, InboxRow row) {
            if (row.seq() == row.winnerSeq()) {
                tables.blamed.add(world.of(row.envelope()));
            }
            world.everStored.add(Sent.idOf(row.envelope()));
        }
    }
}
