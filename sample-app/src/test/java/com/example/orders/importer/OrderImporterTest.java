package com.example.orders.importer;

import static io.messagingfailure.test.Fate.DEAD_LETTERED;
import static io.messagingfailure.test.Fate.HANDLED;
import static io.messagingfailure.test.Fate.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doNothing;
import static org.mockito.Mockito.doThrow;

import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.test.AutoConfigureTestMessaging;
import io.messagingfailure.test.SentMessage;
import io.messagingfailure.test.TestMessaging;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.context.ActiveProfiles;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

@SpringBootTest
@ActiveProfiles("test")
@AutoConfigureTestMessaging
class OrderImporterTest {

    @Autowired
    TestMessaging messaging;

    @MockitoBean
    Warehouse warehouse;

    @Autowired
    JdbcTemplate jdbc;

    @AfterEach
    void deleteWhatTheTestAdded() {
        jdbc.update("delete from imported_order");
        jdbc.update("delete from product where name = 'lamp'");
    }

    @Test
    void onlyTheInvalidOrderOfABatchIsSetAside() {
        Order invalid = new Order("2", "ada", "pen", 0);

        var sent = messaging.sendBatch("orders", List.of(books("1"), invalid, books("3")));

        assertThat(sent).extracting(SentMessage::fate).containsExactly(HANDLED, DEAD_LETTERED, HANDLED);
        assertThat(sent.get(1).deadLetter().failure().message()).contains("quantity");
        assertThat(importedIds()).containsExactly("1", "3");
    }

    @Test
    void eachImportedOrderHasOneEventAndTheInvalidOneHasNone() {
        messaging.sendBatch("orders", List.of(books("1"), new Order("2", "ada", "pen", 0), books("3")));

        assertThat(messaging.published("imported-orders"))
                .extracting(record -> record.value(OrderImported.class).id())
                .containsExactly("1", "3");
    }

    @Test
    void anOrderIsRetriedASecondAfterTheWarehouseWasBusy() {
        doThrow(new Warehouse.BusyException()).doNothing().when(warehouse).reserve(any());

        SentMessage sent = messaging.send("orders", books("1"));
        assertThat(sent.fate()).isEqualTo(WAITING);

        messaging.advance(Duration.ofSeconds(1));
        assertThat(sent.fate()).isEqualTo(HANDLED);
        assertThat(sent.runs()).isEqualTo(2);
    }

    @Test
    void anOutageOfTheWarehouseMakesNoDeadLetter() {
        doThrow(new Warehouse.DownException()).when(warehouse).reserve(any());
        SentMessage sent = messaging.send("orders", books("1"));
        messaging.advance(Duration.ofMinutes(5));
        assertThat(sent.fate()).isEqualTo(WAITING);

        doNothing().when(warehouse).reserve(any());
        messaging.advance(Duration.ofSeconds(30));
        assertThat(importedIds()).containsExactly("1");
    }

    @Test
    void anOrderCanBeReplayedOnceItsProductExists(@Autowired DeadLetters deadLetters) {
        SentMessage sent = messaging.send("orders", new Order("1", "ada", "lamp", 1));
        jdbc.update("insert into product values ('lamp', 3400)");

        deadLetters.replay(Selection.of(sent.deadLetter().id()), "ada");
        messaging.run();

        assertThat(sent.fate()).isEqualTo(HANDLED);
    }

    private static Order books(String id) {
        return new Order(id, "ada", "book", 2);
    }

    private List<String> importedIds() {
        return jdbc.queryForList("select id from imported_order order by id", String.class);
    }
}
