package io.messagingfailure.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Frees the locks of a frozen process without a round trip in each call. Every instance marks its sessions once, with
 * a shared advisory lock that names it and its time limit, and shows on one of them that it is alive. Any instance
 * ends a marked session that sits in a transaction and blocks somebody, once all sessions of that session's instance have
 * been silent for the limit. An instance also ends those of its own that it has given up.
 *
 * <p>A session that is not marked, as behind a pooler, must have the server limit each transaction.
 */
final class PostgresSessions {

    private static final Log log = LogFactory.getLog(PostgresSessions.class);

    /** The upper half of a mark's first key. The lower half is the limit in seconds. */
    private static final int MARKS = 0x6d66;

    private static final int MIN_LIMIT_SECONDS = 3;
    private static final int MAX_LIMIT_SECONDS = 0xffff;
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private static final String MARKED = """
            select a.*, l.objid::bigint as instance, now() - (l.classid::bigint & 65535) * interval '1 second' as deadline
            from pg_locks l join pg_stat_activity a on a.pid = l.pid
            where l.locktype = 'advisory' and l.objsubid = 2 and l.classid::bigint >> 16 = %d and a.datname = current_database()
            """.formatted(MARKS);

    /** Its answer is whether others can be relied on to end the session, for which they need the same role. */
    private static final String MARK = """
            select case when pg_backend_pid() = ? then pg_try_advisory_lock_shared(?, ?) else false end
                and current_setting('track_activities')::boolean
                and (select bool_and(has_function_privilege(oid, 'execute')) from pg_proc where proname = 'pg_terminate_backend')
                and not exists (select from (%s) m where usename <> session_user)
            """.formatted(MARKED);

    private static final String END_FROZEN = """
            with marked as (%s)
            select pid from (
                select distinct pid from marked m
                where xact_start is not null and wait_event_type = 'Client' and state_change < deadline
                and pg_has_role(usesysid, 'usage')
                and case when instance = ? then pid <> all(?::integer[])
                    else not exists (select from marked o where o.instance = m.instance and o.state_change >= m.deadline) end
                and pid in (select unnest(pg_blocking_pids(w.pid)) from pg_locks w where not w.granted)
                offset 0) frozen
            where pg_terminate_backend(pid)
            """.formatted(MARKED);

    private final Sql sql;
    private final int instance = ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE);

    /** The driver's connections that have been through {@link #MARK}, with its answer. */
    private final Map<Connection, Boolean> known = new ConcurrentHashMap<>();

    /** When each call that holds a connection got it. */
    private final Map<Object, Long> calls = new ConcurrentHashMap<>();

    private final AtomicInteger limitSeconds = new AtomicInteger(MAX_LIMIT_SECONDS);
    private final AtomicBoolean ticking = new AtomicBoolean();
    private volatile long lastSweep = System.nanoTime();

    PostgresSessions(Sql sql) {
        this.sql = sql;
    }

    /** Whether another instance ends this session if this one freezes. */
    boolean isCovered(Sql on) {
        return on.withConnection(connection -> {
            Connection physical = PostgresDriver.physical(connection);
            return physical != null && known.getOrDefault(physical, false);
        });
    }

    /**
     * Takes note of a call, and returns what to run after its transaction. That marks a new session, since a query
     * before the handler's would take the transaction's snapshot.
     */
    Runnable callBegins(Sql on, Duration idle, boolean covered) {
        Integer poolSize = sql.connections().pool().size();
        if (poolSize != null && poolSize == 1) {
            // A blocked call would leave no connection with which to free it.
            return () -> {};
        }
        if (idle.toSeconds() < limitSeconds.get()) {
            limitSeconds.accumulateAndGet((int) Math.max(MIN_LIMIT_SECONDS, idle.toSeconds()), Math::min);
        }
        calls.put(on, System.nanoTime());
        keepTicking();
        return () -> {
            if (!covered) {
                mark(on);
            }
            calls.remove(on);
        };
    }

    private void mark(Sql on) {
        try {
            Connection physical = on.withConnection(
                            connection -> Optional.ofNullable(PostgresDriver.physical(connection)))
                    .orElse(null);
            if (physical != null && known.putIfAbsent(physical, false) == null) {
                int key = (MARKS << 16) + limitSeconds.get();
                known.put(
                        physical,
                        on.query(MARK, row -> row.getBoolean(1), PostgresDriver.backendPid(physical), key, instance)
                                .get(0));
            }
        } catch (RuntimeException e) {
            log.debug("Could not mark a session, so each of its calls sets a time limit", e);
        }
    }

    /** No thread waits between the ticks, and they stop once the pool has closed its connections. */
    private void keepTicking() {
        if (!ticking.get() && ticking.compareAndSet(false, true)) {
            CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, Connections::inBackground)
                    .execute(this::tick);
        }
    }

    private void tick() {
        try {
            known.keySet().removeIf(PostgresSessions::isClosed);
            long now = System.nanoTime();
            boolean mayBeBlocked = calls.values().stream().anyMatch(since -> now - since > SECOND);
            if (mayBeBlocked || (!known.isEmpty() && now - lastSweep >= limitSeconds.get() * SECOND / 4)) {
                sweep();
                lastSweep = now;
            }
        } finally {
            ticking.set(false);
            if (!known.isEmpty() || !calls.isEmpty()) {
                keepTicking();
            }
        }
    }

    /** It runs on a marked session, and so is this instance's sign of life too. */
    private void sweep() {
        List<Long> ended = sql.withConnection(connection -> {
            Sql on = sql.using(connection);
            mark(on);
            int[] open =
                    known.keySet().stream().mapToInt(PostgresDriver::backendPid).toArray();
            return on.queryLongs(END_FROZEN, instance, open);
        });
        if (!ended.isEmpty()) {
            log.warn("Ended the PostgreSQL sessions " + ended
                    + ", which blocked others. Their process is frozen or cut off"
                    + " from the database, and has been for longer than its messaging.batch.timeout.");
        }
    }

    private static boolean isClosed(Connection physical) {
        try {
            return physical.isClosed();
        } catch (SQLException e) {
            return true;
        }
    }
}
