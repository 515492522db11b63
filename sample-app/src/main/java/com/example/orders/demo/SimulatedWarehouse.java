package com.example.orders.demo;

import com.example.orders.importer.Order;
import com.example.orders.importer.Warehouse;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.stereotype.Component;

/** Accepts every order, unless the tour has told it to fail. */
@Component
class SimulatedWarehouse implements Warehouse {

    private final AtomicBoolean busy = new AtomicBoolean();
    private final AtomicInteger refusals = new AtomicInteger();
    private volatile boolean down;

    @Override
    public void reserve(List<Order> orders) {
        if (down) {
            refusals.incrementAndGet();
            throw new DownException();
        }
        if (busy.getAndSet(false)) {
            refusals.incrementAndGet();
            throw new BusyException();
        }
    }

    void beBusyOnce() {
        busy.set(true);
    }

    void setDown(boolean down) {
        this.down = down;
    }

    int refusals() {
        return refusals.get();
    }
}
