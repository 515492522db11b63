package io.messagingfailure.internal.autoconfigure.properties;

import java.util.HashSet;
import java.util.Set;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.context.properties.ConfigurationProperties;

/** The properties of the {@code deadletters} endpoint. */
@ConfigurationProperties("management.endpoint.deadletters")
public class EndpointProperties {

    /** When to show payloads, keys, headers and exception messages. */
    private Show showValues = Show.NEVER;

    /** Roles that see values when show-values is when-authorized. If empty, every authenticated user does. */
    private Set<String> roles = new HashSet<>();

    public Show getShowValues() {
        return showValues;
    }

    public void setShowValues(Show showValues) {
        this.showValues = showValues;
    }

    public Set<String> getRoles() {
        return roles;
    }

    public void setRoles(Set<String> roles) {
        this.roles = roles;
    }
}
