package io.messagingfailure.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PollBudgetTest {

    private final PollBudget budget = new PollBudget(100);

    @ParameterizedTest
    @CsvSource({"1000, 0", "1, 1000"})
    void aPollKeepsItsFirstRecordAndNothingBeyondTheBudget(int valueBytes, int headerBytes) {
        Headers first = new RecordHeaders().add("note", new byte[headerBytes]).add("note", null);
        Headers second = new RecordHeaders(first.toArray());

        assertThat(budget.deserialize("topic", first, ByteBuffer.allocate(valueBytes)))
                .hasSize(valueBytes);
        assertThat(budget.deserialize("topic", second, ByteBuffer.allocate(valueBytes)))
                .isEmpty();
        assertThat(first).hasSize(2);
        assertThat(second).isEmpty();

        assertThat(budget.deserialize("topic", second, ByteBuffer.allocate(1))).isEmpty();

        budget.endPoll(new MockConsumer<>("none"));
        assertThat(budget.deserialize("topic", second, ByteBuffer.allocate(valueBytes)))
                .hasSize(valueBytes);
    }

    @Test
    void aRecordWhoseKeySpendsTheBudgetKeepsItsValue() {
        Headers headers = new RecordHeaders();

        assertThat(budget.deserialize("topic", headers, ByteBuffer.allocate(1000)))
                .hasSize(1000);
        assertThat(budget.deserialize("topic", headers, ByteBuffer.allocate(1))).hasSize(1);
        assertThat(budget.deserialize("topic", new RecordHeaders(), ByteBuffer.allocate(1)))
                .isEmpty();
    }
}
