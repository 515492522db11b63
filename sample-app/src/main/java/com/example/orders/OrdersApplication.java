package com.example.orders;

import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.core.env.ConfigurableEnvironment;

@SpringBootApplication
public class OrdersApplication {

    public static void main(String[] args) {
        SpringApplication.run(OrdersApplication.class, args);
    }

    /** Without this check, Boot would fall back to whatever broker listens on localhost. */
    @Bean
    @Profile("outside")
    static BeanFactoryPostProcessor outsideServersAreNamed(ConfigurableEnvironment environment) {
        environment.setRequiredProperties("spring.kafka.bootstrap-servers", "spring.datasource.url");
        return beans -> environment.validateRequiredProperties();
    }
}
