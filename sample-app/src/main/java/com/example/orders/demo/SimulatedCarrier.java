package com.example.orders.demo;

import com.example.orders.shipping.Carrier;
import com.example.orders.shipping.Parcel;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.stereotype.Component;

/** Takes its time over every parcel, and notes how many it was asked about at once. */
@Component
class SimulatedCarrier implements Carrier {

    static final Duration DELAY = Duration.ofMillis(200);

    private final AtomicInteger open = new AtomicInteger();
    private final AtomicInteger mostAtOnce = new AtomicInteger();

    @Override
    public long quoteCents(Parcel parcel) throws InterruptedException {
        mostAtOnce.accumulateAndGet(open.incrementAndGet(), Math::max);
        try {
            Thread.sleep(DELAY.toMillis());
        } finally {
            open.decrementAndGet();
        }
        return 400L + parcel.grams() / 10;
    }

    int mostAtOnce() {
        return mostAtOnce.get();
    }
}
