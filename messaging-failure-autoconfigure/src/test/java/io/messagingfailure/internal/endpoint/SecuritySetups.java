package io.messagingfailure.internal.endpoint;

import static org.springframework.security.config.Customizer.withDefaults;

import java.util.Map;
import org.springframework.boot.security.autoconfigure.actuate.web.servlet.EndpointRequest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.CsrfConfigurer;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.csrf.CookieCsrfTokenRepository;
import org.springframework.security.web.util.matcher.RequestMatcher;

/** Ways in which applications secure the endpoint. */
final class SecuritySetups {

    static final String PASSWORD = "secret";

    private SecuritySetups() {}

    /** The set-up that docs/operations.md shows. */
    @Configuration(proxyBeanMethods = false)
    static class Documented {

        @Bean
        SecurityFilterChain security(HttpSecurity http) {
            RequestMatcher endpoint = EndpointRequest.to("deadletters");
            RequestMatcher reads = EndpointRequest.to("deadletters").withHttpMethod(HttpMethod.GET);
            // Lets curl write without a token. A write must be JSON, which another site cannot send.
            RequestMatcher scripts =
                    request -> endpoint.matches(request) && request.getHeader(HttpHeaders.AUTHORIZATION) != null;
            http.authorizeHttpRequests(requests -> {
                requests.requestMatchers(reads).hasAnyRole("VIEW", "OPERATE");
                requests.requestMatchers(endpoint).hasRole("OPERATE");
                requests.anyRequest().authenticated();
            });
            http.formLogin(withDefaults());
            http.httpBasic(withDefaults());
            http.csrf(csrf -> csrf.ignoringRequestMatchers(scripts));
            return http.build();
        }
    }

    /** The token is in a cookie, and a header must repeat it as it is. */
    @Configuration(proxyBeanMethods = false)
    static class Spa {

        @Bean
        SecurityFilterChain security(HttpSecurity http) {
            return signedIn(http).csrf(CsrfConfigurer::spa).build();
        }
    }

    /** The token is in a cookie, but a header must carry it masked. */
    @Configuration(proxyBeanMethods = false)
    static class Cookie {

        @Bean
        SecurityFilterChain security(HttpSecurity http) {
            return signedIn(http)
                    .csrf(csrf -> csrf.csrfTokenRepository(CookieCsrfTokenRepository.withHttpOnlyFalse()))
                    .build();
        }
    }

    private static HttpSecurity signedIn(HttpSecurity http) {
        return http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
                .formLogin(withDefaults());
    }

    @Configuration(proxyBeanMethods = false)
    static class Users {

        /** Unlike the in-memory manager, it does not upgrade the passwords to bcrypt, which is slow on purpose. */
        @Bean
        UserDetailsService users() {
            Map<String, String> roles = Map.of("viewer", "VIEW", "operator", "OPERATE", "customer", "CUSTOMER");
            return name -> user(name, roles.get(name));
        }

        private static UserDetails user(String name, String role) {
            return User.withUsername(name)
                    .password("{noop}" + PASSWORD)
                    .roles(role)
                    .build();
        }
    }
}
