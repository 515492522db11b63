package io.messagingfailure.internal.endpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.security.config.Customizer.withDefaults;

import io.messagingfailure.internal.endpoint.Site.Answer;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpMethod;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.userdetails.ReactiveUserDetailsService;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.util.matcher.ServerWebExchangeMatcher.MatchResult;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** The endpoint on WebFlux and Netty, at a management port of its own. */
class WebFluxTest {

    /** Anybody may ask, and a write that has no credentials needs a CSRF token. It sets no headers of its own. */
    @Configuration(proxyBeanMethods = false)
    static class Security {

        @Bean
        SecurityWebFilterChain security(ServerHttpSecurity http) {
            return http.httpBasic(withDefaults())
                    .anonymous(withDefaults())
                    .headers(ServerHttpSecurity.HeaderSpec::disable)
                    .csrf(csrf -> csrf.requireCsrfProtectionMatcher(exchange -> exchange.getRequest()
                                            .getMethod()
                                            .equals(HttpMethod.POST)
                                    && !exchange.getRequest().getHeaders().containsHeader("Authorization")
                            ? MatchResult.match()
                            : MatchResult.notMatch()))
                    .build();
        }

        @Bean
        ReactiveUserDetailsService reactiveUsers(UserDetailsService users) {
            return name -> Mono.just(users.loadUserByUsername(name));
        }
    }

    private static final String TOMCAT = "org.springframework.boot.tomcat.autoconfigure.";

    private static Site site;
    private static String id;

    @BeforeAll
    static void start() {
        site = new Site(
                List.of(Security.class),
                "spring.main.web-application-type=reactive",
                "spring.autoconfigure.exclude=" + TOMCAT + "reactive.TomcatReactiveWebServerAutoConfiguration," + TOMCAT
                        + "actuate.web.server.TomcatReactiveManagementContextAutoConfiguration",
                "management.server.port=0",
                "management.server.address=127.0.0.1",
                "management.endpoint.deadletters.show-values=when-authorized",
                Site.WRITES);
        id = site.fail("confidential").get(0);
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @BeforeEach
    void signIn() {
        site.as("operator");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /discard?dryRun=true             | {"all":true,"dryRun":false} | in the query and another in the body
            /discard?dryRun=true             | {"all":true,"dryRun":null}  | in the query and another in the body
            /discard?dryRun                  | {"all":true,"dryRun":false} | in the query and another in the body
            /discard?dryRun=true&dryRun=true | {"all":true,"dryRun":false} | in the query and another in the body
            /discard?handler=other           | {"handler":"orders"}        | in the query and another in the body
            /discard?dryRun                  | {"all":true}                | exactly one value
            /discard?dryRun=true&dryRun=no   | {"all":true}                | exactly one value
            /discard?dryrun=true             | {"all":true}                | Unknown parameter 'dryrun'
            """)
    void aRequestThatIsUnclearIsRefused(String path, String body, String cause) {
        Answer answer = site.post(path, body);

        assertThat(answer.status()).isEqualTo(400);
        assertThat(answer.body()).contains(cause);
        assertThat(site.deadLetters()).isOne();
    }

    @Test
    void aDryRunIsDryAndAnActionHasItsActor() {
        String other = site.fail("other").get(0);

        JsonNode dryRun = site.post("/discard?dryRun=true", "{\"all\":true,\"dryRun\":true}")
                .json();
        site.post("/" + other + "/discard", "{}").json();

        assertThat(dryRun.path("count").asInt()).isEqualTo(2);
        assertThat(site.get("").json().path("total").asInt()).isOne();
        assertThat(site.get("/audit").json().at("/items/0/actor").asString()).isEqualTo("operator");
    }

    @Test
    void theConsoleCannotBeFramedAndNothingIsCached() {
        assertThat(site.get("/console").response().headers().firstValue("Content-Security-Policy"))
                .hasValueSatisfying(policy -> assertThat(policy).endsWith("frame-ancestors 'none'"));
        for (String path : List.of("", "/console", "/" + id, "/nowhere")) {
            assertThat(site.get(path).response().headers().map())
                    .containsEntry("cache-control", List.of("no-store"))
                    .containsEntry("x-content-type-options", List.of("nosniff"));
        }
    }

    @Test
    void theConsoleGetsACsrfTokenThatWorks() {
        Answer access = site.as(null).get("/access");
        JsonNode csrf = access.json().path("csrf");
        assertThat(csrf.isObject()).isTrue();
        String cookie = access.response().headers().firstValue("Set-Cookie").orElseThrow();
        HttpRequest.Builder write = site.request("/" + id + "/discard?dryRun=true")
                .header("Cookie", cookie.substring(0, cookie.indexOf(';')))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString("{}"));

        assertThat(Site.send(write).status()).isEqualTo(403);
        write.header(csrf.path("header").asString(), csrf.path("token").asString());
        assertThat(Site.send(write).status()).isEqualTo(200);
    }

    @Test
    void anAnonymousCallerSeesNoValues() {
        assertThat(site.get("/" + id).body()).contains("confidential");
        assertThat(site.as(null).get("/" + id).json().toString()).doesNotContain("confidential");
    }

    @Test
    void aBodyThatIsTooLargeIsRefusedWithTheLimit() {
        Answer answer = site.post("/discard", Map.of("ids", "1,".repeat(132_000)));

        assertThat(answer.status()).isEqualTo(413);
        assertThat(answer.body()).contains("max-in-memory-size", "262144");
    }

    @Test
    void aFormCannotWrite() {
        HttpRequest.Builder form = site.request("/discard?all=true")
                .header("Content-Type", "text/plain")
                .POST(HttpRequest.BodyPublishers.noBody());

        assertThat(Site.send(form).status()).isEqualTo(415);
        assertThat(Site.send(site.request("/discard?all=true").POST(HttpRequest.BodyPublishers.noBody()))
                        .status())
                .isEqualTo(415);
    }
}
