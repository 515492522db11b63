package com.example.orders.shipping;

/** Another service, which takes a while to answer. It may be asked about a parcel more than once. */
public interface Carrier {

    long quoteCents(Parcel parcel) throws InterruptedException;
}
