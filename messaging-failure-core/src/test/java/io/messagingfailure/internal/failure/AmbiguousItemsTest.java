package io.messagingfailure.internal.failure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.RowState;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AmbiguousItemsTest {

    @Test
    void anObjectThatStandsForTwoItemsIsAmbiguous() {
        Object shared = new Object();
        Envelope record = new Envelope("topic", 0, 0, 0, false, null, null, List.of());
        List<InboxRow> rows = Stream.of(1, 2)
                .map(seq -> new InboxRow(record, seq, seq, RowState.WAITING, 0, 0, Attempts.NONE, null, 0))
                .toList();
        List<Message> call = Message.of(rows, false, row -> null);
        Batch batch = new Batch(call, Batch.Purpose.WORK, false);
        call.forEach(message -> batch.decoded(message, new Decoded.Item(shared, null, true, null, null, null)));

        assertThatThrownBy(
                        () -> NamedItems.resolve(ApplyItemException.deadLetterAndAckOthers(shared), call, new BitSet()))
                .hasMessageContaining("several items");
        assertThat(NamedItems.resolve(
                                ApplyItemException.deadLetterAndAckOthers(ApplyItemException.index(1)),
                                call,
                                new BitSet())
                        .poison())
                .containsExactly(call.get(1));
    }
}
