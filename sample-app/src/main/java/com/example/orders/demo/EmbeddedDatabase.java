package com.example.orders.demo;

import io.messagingfailure.local.LastingPostgres;
import io.messagingfailure.local.LocalDatabase;
import java.nio.file.Path;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;

@Configuration(proxyBeanMethods = false)
@Profile("demo")
class EmbeddedDatabase {

    @Bean
    LastingPostgres postgres(@Value("${demo.data}") String data) {
        return LastingPostgres.start(Path.of(data, "postgres"));
    }

    @Bean
    JdbcConnectionDetails databaseAddress(LastingPostgres postgres) {
        LocalDatabase database = postgres.database();
        return new JdbcConnectionDetails() {
            @Override
            public String getJdbcUrl() {
                return database.url();
            }

            @Override
            public String getUsername() {
                return database.user();
            }

            @Override
            public String getPassword() {
                return database.password();
            }
        };
    }
}
