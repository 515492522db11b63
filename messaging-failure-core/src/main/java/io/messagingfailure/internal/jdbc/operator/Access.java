package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.internal.jdbc.Tables;
import io.messagingfailure.internal.runtime.HandlerRunner;
import io.messagingfailure.internal.runtime.HandlerRunners;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Opens the tables for one request of an operator's. */
record Access(
        Supplier<Tables> tables, HandlerRunners local, String application, List<String> visibleGroups, Clock clock) {

    /** Runs {@code work}, and reports trouble with the database as an {@link OperationException}. */
    <T> T attempt(String action, Function<Tables, T> work) {
        try {
            return work.apply(tables.get());
        } catch (OperationException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new OperationException(
                    OperationException.Reason.UNAVAILABLE,
                    String.valueOf(Tables.explain(action, e).getMessage()),
                    e);
        }
    }

    List<HandlerInfo> localHandlers() {
        return local.all().stream().map(HandlerRunner::info).toList();
    }

    Readers readers(Tables opened) {
        return Readers.load(opened, localHandlers(), clock.millis() - Readers.LIFETIME.toMillis());
    }

    Scope scope(Tables opened) {
        return Scope.load(opened, application, localHandlers(), visibleGroups);
    }

    Trail trail(Tables opened) {
        return new Trail(opened, scope(opened), clock.millis());
    }

    /** Makes this instance's handlers of the group follow a change that has committed. */
    void changed(String group) {
        local.all().stream()
                .filter(runner -> runner.info().group().equals(group))
                .filter(runner -> runner.status().state() != HandlerState.NOT_STARTED)
                .forEach(HandlerRunner::readControl);
    }

    static void requireSize(String what, int size, int least) {
        if (size < least || size > DeadLetters.MAX_SIZE) {
            throw OperationException.invalid(
                    "The " + what + " must be from " + least + " to " + DeadLetters.MAX_SIZE + ", not " + size + ".");
        }
    }

    static OperationException badCursor() {
        return OperationException.invalid("'after' must be the 'next' value of an earlier page of this list.");
    }

    static OperationException noDeadLetter(Object id) {
        return OperationException.notFound(
                "There is no dead letter " + id + ". It may have been replayed, discarded or purged.");
    }

    /** Numbers as a list for {@code in}. As literals they meet no limit on parameters. */
    static String in(Collection<Long> numbers) {
        return numbers.stream().map(String::valueOf).collect(Collectors.joining(", ", "in (", ")"));
    }
}
