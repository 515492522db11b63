package io.messagingfailure.internal.kafka.handler;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.operations.Payloads;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.Handler;
import io.messagingfailure.support.Suite;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class PayloadReaderTest {

    static class Plain {
        final String sku = "pen";
        final List<Object> parts = List.of(new int[] {1, 2});
    }

    private static Payloads.Reading read(String group, Supplier<Decoded> decoder) {
        Handler handler = new Handler() {
            @Override
            public Decoded decode(Envelope envelope) {
                return decoder.get();
            }

            @Override
            public void handle(List<Decoded.Item> items) {
                throw new AssertionError("Reading calls no handler");
            }
        };
        try (PayloadReader reader = new PayloadReader(
                List.of(new HandlerInfo("stock", "shop", List.of("items"), null, false)), name -> handler)) {
            return reader.read(group, new Envelope("items", 0, 0, 0, false, null, new byte[1], List.of()));
        }
    }

    @Test
    void anObjectWithNoTextOfItsOwnShowsItsFields() {
        assertThat(read("shop", () -> new Decoded.Item(new Plain(), null, false, null, null, null))
                        .value())
                .isEqualTo("Plain[sku=pen, parts=[[1, 2]]]");
    }

    @Test
    void aFailureIsAProblemAndAnotherGroupsRecordIsNotRead() {
        Supplier<Decoded> fails = () -> new Decoded.Undecodable(new IllegalStateException("no such schema"), true);

        assertThat(read("shop", fails).problem()).contains("no such schema");
        assertThat(read("other", fails)).isNull();
    }

    @Test
    @Tag(Suite.SLOW)
    void aDeserializerThatHangsIsGivenUp() {
        assertThat(read("shop", () -> {
                            while (!Thread.interrupted()) {
                                LockSupport.park();
                            }
                            return Decoded.SKIPPED;
                        })
                        .problem())
                .contains("within 5 s");
    }
}
