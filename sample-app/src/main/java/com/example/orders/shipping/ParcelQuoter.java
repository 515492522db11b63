package com.example.orders.shipping;

import io.messagingfailure.BatchHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

@Component
class ParcelQuoter {

    private final JdbcClient jdbc;
    private final Carrier carrier;

    ParcelQuoter(JdbcClient jdbc, Carrier carrier) {
        this.jdbc = jdbc;
        this.carrier = carrier;
    }

    /**
     * Up to 64 customers are served at once, and each one's parcels stay in order. The slow call comes before the first
     * statement, so it holds no connection and the default pool of 10 is enough.
     */
    @BatchHandler(name = "parcels", topics = Parcel.TOPIC, groupId = "parcel-quoter", parallelism = "64")
    void handle(Parcel parcel) throws InterruptedException {
        long cents = carrier.quoteCents(parcel);
        jdbc.sql("insert into parcel_quote (id, customer, cents) values (?, ?, ?)")
                .params(parcel.id(), parcel.customer(), cents)
                .update();
    }
}
