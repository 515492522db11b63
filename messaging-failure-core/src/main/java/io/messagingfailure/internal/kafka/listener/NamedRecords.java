package io.messagingfailure.internal.kafka.listener;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.RearrangedException;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.kafka.listener.BatchListenerFailedException;

/**
 * Tells the lane which of its records a batch listener's failure means. The listener counts in the list that it got,
 * after an interceptor and a filter have had their turn.
 */
final class NamedRecords {

    private static final int UNKNOWN = -1;

    private final List<ConsumerRecord<Object, Object>> records;
    private final IdentityHashMap<Object, Integer> byIdentity = new IdentityHashMap<>();

    /** For each record that the listener got, its place among the lane's. */
    private final List<Integer> places;

    NamedRecords(List<ConsumerRecord<Object, Object>> records, List<ConsumerRecord<Object, Object>> passed) {
        this.records = records;
        records.forEach(record -> byIdentity.put(record, byIdentity.size()));
        this.places = passed.stream().map(this::placeOf).toList();
    }

    /** An interceptor may pass on a copy. */
    private int placeOf(ConsumerRecord<?, ?> record) {
        Integer same = byIdentity.get(record);
        if (same != null) {
            return same;
        }
        int[] alike = IntStream.range(0, records.size())
                .filter(i -> records.get(i).offset() == record.offset()
                        && records.get(i).partition() == record.partition()
                        && records.get(i).topic().equals(record.topic()))
                .toArray();
        return alike.length == 1 ? alike[0] : UNKNOWN;
    }

    /**
     * What to throw to the lane.
     *
     * @param earlierAreDone whether what the listener did before it failed has taken effect
     * @param listChanged whether the listener has moved records in its list, so that "earlier" is unknown
     */
    Throwable translate(Throwable failure, boolean earlierAreDone, boolean listChanged) {
        for (Throwable link : Failures.chain(failure)) {
            if (link instanceof BatchListenerFailedException named) {
                return translate(failure, named, earlierAreDone, listChanged);
            }
        }
        BitSet moved = new BitSet();
        for (int i = 0; i < records.size(); i++) {
            moved.set(i, listChanged || i >= places.size() || places.get(i) != i);
        }
        return moved.isEmpty() ? failure : new RearrangedException(failure, moved, false);
    }

    private Throwable translate(
            Throwable failure, BatchListenerFailedException named, boolean earlierAreDone, boolean listChanged) {
        ConsumerRecord<?, ?> record = named.getRecord();
        int index = record != null ? places.indexOf(placeOf(record)) : named.getIndex();
        if (index < 0 || index >= places.size() || places.contains(UNKNOWN) || (listChanged && record == null)) {
            return failure;
        }
        int place = places.get(index);
        BitSet done = new BitSet();
        if (earlierAreDone && !listChanged) {
            // Those that were filtered out before it are done too.
            done.set(0, place);
            places.subList(0, index).forEach(done::set);
            places.subList(index, places.size()).forEach(done::clear);
        }
        return ApplyItemException.fail(
                List.of(new ItemFailure(
                        ApplyItemException.index(place), Objects.requireNonNullElse(named.getCause(), named))),
                done.stream().mapToObj(ApplyItemException::index).toList());
    }
}
