package com.example.orders.shipping;

import static io.messagingfailure.test.Fate.HANDLED;
import static io.messagingfailure.test.Fate.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.when;

import io.messagingfailure.test.AutoConfigureTestMessaging;
import io.messagingfailure.test.SentMessage;
import io.messagingfailure.test.TestMessage;
import io.messagingfailure.test.TestMessaging;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.context.ActiveProfiles;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

@SpringBootTest
@ActiveProfiles("test")
@AutoConfigureTestMessaging
class ParcelQuoterTest {

    @Autowired
    TestMessaging messaging;

    @MockitoBean
    Carrier carrier;

    @Test
    void aFailedQuoteHoldsBackOnlyItsOwnCustomer(@Autowired JdbcTemplate jdbc) throws InterruptedException {
        when(carrier.quoteCents(any())).thenThrow(new IllegalStateException()).thenReturn(450L);

        var sent =
                messaging.sendBatch("parcels", List.of(parcel("1", "ada"), parcel("2", "ada"), parcel("3", "grace")));
        assertThat(sent).extracting(SentMessage::fate).containsExactly(WAITING, WAITING, HANDLED);

        messaging.finishRetries();
        assertThat(jdbc.queryForList("select id from parcel_quote where cents = 450", String.class))
                .containsExactlyInAnyOrder("1", "2", "3");
    }

    private static TestMessage parcel(String id, String customer) {
        return TestMessage.of(new Parcel(id, customer, 500)).key(customer);
    }
}
