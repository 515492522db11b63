package io.messagingfailure.internal.port;

/**
 * One request to replay dead letters, as all lanes share it.
 *
 * @param id that of its audit row
 * @param perSecond the most dead letters to begin in a second, or 0 for no limit
 * @param pacedUntil under that limit, none may begin before this time, in epoch milliseconds
 * @param mayStop whether it stops by itself if most fail
 * @param stopped whether it has, or an operator has cancelled it
 * @param tried how many have had their first attempt, as far as lanes have reported that
 * @param failed how many of these attempts failed
 */
public record ReplayRun(
        long id, int perSecond, long pacedUntil, boolean mayStop, boolean stopped, long tried, long failed) {

    /** How many it tries before it may stop by itself. */
    public static final int TRIAL = 50;

    /** A run of which the store knows nothing but its dead letters. */
    public static ReplayRun unsteered(long id) {
        return new ReplayRun(id, 0, 0, false, false, 0, 0);
    }

    public boolean shouldStop() {
        return mayStop && !stopped && tried >= TRIAL && 2 * failed > tried;
    }

    /** How many a lane may have begun without knowing how they end. It doubles for as long as the run goes well. */
    public long window() {
        return mayStop ? Math.max(TRIAL, tried) : Long.MAX_VALUE;
    }
}
