package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.internal.json.JsonLibraries;
import io.messagingfailure.internal.json.JsonLibrary;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;

/** Chooses the mapper with which handlers read JSON. */
final class PayloadMapper {

    private static final Log LOG = LogFactory.getLog(PayloadMapper.class);

    private PayloadMapper() {}

    static JsonLibrary of(ApplicationContext context) {
        JsonLibrary mapper = JsonLibraries.of(context);
        if (JsonLibraries.passesOverJackson2(context)) {
            LOG.info("Handlers read JSON with the Jackson 3 JsonMapper. To use the Jackson 2 ObjectMapper instead,"
                    + " exclude spring-boot-starter-jackson from the application's dependencies.");
        }
        // That feature is on by default, so only the property shows that somebody wants fractions cut off.
        boolean cutsFractions = Binder.get(context.getEnvironment())
                .bind(mapper.fractionsProperty(), Boolean.class)
                .orElse(false);
        return cutsFractions ? mapper.cuttingFractions() : mapper;
    }
}
