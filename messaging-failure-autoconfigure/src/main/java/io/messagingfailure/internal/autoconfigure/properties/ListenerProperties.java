package io.messagingfailure.internal.autoconfigure.properties;

import java.util.ArrayList;
import java.util.List;

/** Which {@code @KafkaListener}s run as handlers. */
public class ListenerProperties {

    /** Listeners to run as handlers, by id, or by bean and method if they have none. '*' stands for any text. */
    private List<String> adopt = new ArrayList<>();

    /** Listeners to leave as they are, although 'adopt' covers them. */
    private List<String> exclude = new ArrayList<>();

    public List<String> getAdopt() {
        return adopt;
    }

    public void setAdopt(List<String> adopt) {
        this.adopt = adopt;
    }

    public List<String> getExclude() {
        return exclude;
    }

    public void setExclude(List<String> exclude) {
        this.exclude = exclude;
    }
}
