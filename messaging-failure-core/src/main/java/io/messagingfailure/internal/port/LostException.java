package io.messagingfailure.internal.port;

import java.io.Serial;
import java.util.List;

/** What the lane knows of some partitions may be out of date, so they must be claimed again. */
public final class LostException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    public final transient List<Partition> partitions;

    public LostException(String why, List<Partition> partitions) {
        super(why, null, false, false);
        this.partitions = partitions;
    }
}
