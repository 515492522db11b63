package io.messagingfailure.internal.clients;

import static java.util.Map.entry;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the status of the reply that an HTTP client's exception carries. */
public final class HttpStatuses {

    private static final ClientProperty STATUS = new ClientProperty(Map.ofEntries(
            entry("co.elastic.clients.elasticsearch._types.ElasticsearchException", "status()"),
            entry("co.elastic.clients.transport.TransportException", "statusCode()"),
            entry("co.elastic.clients.transport.rest5_client.low_level.ResponseException", "response.statusCode"),
            entry("feign.FeignException", "status()"),
            entry("io.confluent.kafka.schemaregistry.client.rest.exceptions.RestClientException", "status"),
            entry("org.apache.hc.client5.http.HttpResponseException", "statusCode"),
            entry("org.apache.http.client.HttpResponseException", "statusCode"),
            entry("org.elasticsearch.client.ResponseException", "response.statusLine.statusCode"),
            entry("org.springframework.web.client.RestClientResponseException", "statusCode.value()"),
            entry("org.springframework.web.reactive.function.client.WebClientResponseException", "statusCode.value()"),
            entry("io.apicurio.registry.rest.client.exception.RestClientException", "error.errorCode"),
            entry("software.amazon.awssdk.core.exception.SdkServiceException", "statusCode()")));

    private HttpStatuses() {}

    /** Null if this very exception carries no reply. */
    public static @Nullable Integer of(Throwable link) {
        return STATUS.of(link) instanceof Integer status && status > 0 ? status : null;
    }
}
