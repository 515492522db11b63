package io.messagingfailure.local;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/**
 * An {@link InstalledPostgres} with a streaming replica, behind one address that moves when the primary is lost. A
 * failover is {@link #losePrimary()}, {@link #promote()} and {@link #addReplica()}, in this order. The servers do not
 * wait for the disk, and last until the JVM ends.
 */
public final class ReplicatedPostgres {

    private static final String SETTINGS = "-c fsync=off -c synchronous_commit=remote_apply -c shared_buffers=32MB"
            + " -c wal_keep_size=256MB -c wal_retrieve_retry_interval=100ms";
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private InstalledPostgres primary = InstalledPostgres.start(SETTINGS);
    private final LocalProxy address = LocalProxy.to(primary.port());
    private LocalProxy replication = LocalProxy.to(primary.port());
    private InstalledPostgres replica = follow();

    private ReplicatedPostgres() {}

    /** Starts both servers. A commit returns once the replica has it. */
    public static ReplicatedPostgres start() {
        return new ReplicatedPostgres();
    }

    public synchronized LocalDatabase createDatabase() {
        return primary.createDatabase().through(address);
    }

    /** The replica gets nothing more, and commits no longer wait for it. A failover loses all that follows. */
    public synchronized void stopReplicating() {
        primary.execute("alter system reset synchronous_standby_names", "select pg_reload_conf()");
        replication.drop();
    }

    /** Ends the primary at once and for good. The address then leads to the replica, which is still read-only. */
    public synchronized void losePrimary() {
        primary.close();
        replication.close();
        address.redirect(replica.port());
    }

    public synchronized void promote() {
        replica.promote();
        primary = replica;
    }

    /** Gives the promoted server a new replica, and returns once commits wait for that. */
    public synchronized void addReplica() {
        replication = LocalProxy.to(primary.port());
        replica = follow();
    }

    private InstalledPostgres follow() {
        InstalledPostgres follower = InstalledPostgres.startReplicaOf(replication.port(), SETTINGS);
        // Only now, or the copy would have the setting too, and would wait for a replica once it is promoted.
        primary.execute("alter system set synchronous_standby_names = 'walreceiver'", "select pg_reload_conf()");
        Instant deadline = Instant.now().plus(PATIENCE);
        while (primary.execute("select 1 from pg_stat_replication where state = 'streaming' and sync_state = 'sync'")
                .isEmpty()) {
            if (Instant.now().isAfter(deadline)) {
                throw new IllegalStateException("The replica did not catch up within " + PATIENCE);
            }
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
        }
        return follower;
    }
}
