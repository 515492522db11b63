package io.messagingfailure.internal.jdbc;

import java.util.List;
import java.util.LongSummaryStatistics;

/**
 * The where clause by which PostgreSQL finds the rows of some keys. The inbox and the replays go from empty to large
 * faster than statistics follow, and a plan that was kept from before compares every row with every key. So numbers
 * without gaps are a range, which suits any plan, and other numbers get a plan of their own each time.
 *
 * @param sql runs the statement
 */
record KeyMatch(Sql sql, String where, List<Object> values) {

    static KeyMatch of(Sql sql, Target target, List<?> keys) {
        String anyKey = "= any(" + target.keyType().arrayParameter() + ")";
        Object array = target.keyType().array(List.<Object>copyOf(keys), key -> key);
        if (!(keys.get(0) instanceof Long first)) {
            return new KeyMatch(sql, target.where(anyKey), List.of(target.argumentsAnd(array)));
        }
        LongSummaryStatistics range = new LongSummaryStatistics();
        boolean gapless = true;
        for (Object key : keys) {
            gapless &= (Long) key == first + range.getCount();
            range.accept((long) (Long) key);
        }
        String inRange = target.where("between ? and ?");
        return gapless
                ? new KeyMatch(sql, inRange, List.of(target.argumentsAnd(range.getMin(), range.getMax())))
                : new KeyMatch(
                        sql.with(PostgresDriver::keepNoPlan),
                        inRange + " and " + target.key() + " " + anyKey,
                        List.of(target.argumentsAnd(range.getMin(), range.getMax(), array)));
    }

    Object[] arguments() {
        return values.toArray();
    }
}
