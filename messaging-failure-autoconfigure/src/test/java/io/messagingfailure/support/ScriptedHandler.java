package io.messagingfailure.support;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.rules.FailureRuleCustomizer;
import java.util.List;

/** The body of a handler of texts, each of which says by its first word how it fails. Messages quote the text. */
public final class ScriptedHandler {

    public static class Stale extends RuntimeException {}

    public static class Down extends RuntimeException {
        Down(String message) {
            super(message);
        }
    }

    /** While this is set, no text fails. */
    public volatile boolean mended;

    public static FailureRuleCustomizer rules() {
        return rules -> {
            rules.on(Stale.class).discard();
            rules.bypassFor(Down.class);
        };
    }

    public void handle(List<String> texts) {
        if (mended) {
            return;
        }
        List<ItemFailure> poison = texts.stream()
                .filter(text -> text.startsWith("poison"))
                .map(text -> new ItemFailure(text, new IllegalArgumentException("Bad " + text)))
                .toList();
        if (!poison.isEmpty()) {
            throw ApplyItemException.failAndReplayOthers(poison);
        }
        for (String text : texts) {
            if (text.startsWith("stale")) {
                throw new Stale();
            } else if (text.startsWith("down")) {
                throw new Down("Down at " + text);
            } else if (text.startsWith("opaque")) {
                throw new IllegalStateException("Failed at " + text);
            }
        }
    }
}
