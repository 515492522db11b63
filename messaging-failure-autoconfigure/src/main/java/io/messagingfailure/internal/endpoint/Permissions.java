package io.messagingfailure.internal.endpoint;

import java.util.Set;
import org.springframework.boot.actuate.endpoint.Show;

/** What the endpoint's properties allow. */
record Permissions(boolean writes, Show showValues, Set<String> roles) {

    Values valuesFor(Request request) {
        return new Values(showValues.isShown(request.security(), roles));
    }
}
