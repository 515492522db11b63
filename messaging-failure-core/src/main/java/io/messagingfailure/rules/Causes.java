package io.messagingfailure.rules;

import io.messagingfailure.ApplyItemException;
import java.util.ArrayList;
import java.util.List;

/** Walks the causes of an exception. */
final class Causes {

    private static final int MAX_DEPTH = 64;

    private Causes() {}

    /** The exception and its causes, outermost first. The limit on depth ends a cycle too. */
    static List<Throwable> of(Throwable failure) {
        List<Throwable> chain = new ArrayList<>();
        for (Throwable link = failure; link != null && chain.size() < MAX_DEPTH; link = link.getCause()) {
            chain.add(link);
        }
        return chain;
    }

    /** The chain, followed by those of the items that an {@link ApplyItemException} in it gave a cause each. */
    static List<Throwable> withItemCauses(List<Throwable> chain) {
        List<Throwable> all = new ArrayList<>(chain);
        for (Throwable link : chain) {
            if (link instanceof ApplyItemException named) {
                named.itemFailures().forEach(failure -> all.addAll(of(failure.cause())));
            }
        }
        return all;
    }
}
