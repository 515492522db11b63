package io.messagingfailure.internal.runtime;

import java.time.Duration;

/** A bean with recurring work, such as purging, that is done in bounded chunks. */
public interface Chore {

    Duration interval();

    /**
     * Does one chunk, and returns whether there is more to do at once.
     *
     * @throws StoreException if it should be tried again after the interval
     */
    boolean runChunk();
}
