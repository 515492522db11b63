package com.example.orders.web;

import com.example.orders.importer.InvalidOrderException;
import com.example.orders.importer.Order;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.JacksonException;

@RestController
@RequestMapping("/orders")
class OrderController {

    record NewOrder(
            @Nullable String customer,
            @Nullable String product,
            @Nullable Integer quantity) {}

    private final OrderSender sender;
    private final JdbcClient jdbc;

    OrderController(OrderSender sender, JdbcClient jdbc) {
        this.sender = sender;
        this.jdbc = jdbc;
    }

    @PostMapping
    @ResponseStatus(HttpStatus.ACCEPTED)
    Order place(@RequestBody NewOrder request) {
        Order order =
                new Order(UUID.randomUUID().toString(), request.customer(), request.product(), request.quantity());
        // A quantity of 0 gets through on purpose: it makes a dead letter that an edit can mend.
        order.checkComplete();
        sender.send(List.of(order));
        return order;
    }

    @GetMapping
    Map<String, Long> count() {
        return Map.of(
                "imported",
                jdbc.sql("select count(*) from imported_order")
                        .query(Long.class)
                        .single());
    }

    @ExceptionHandler
    ProblemDetail invalid(InvalidOrderException e) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, e.getMessage());
    }

    @ExceptionHandler
    ProblemDetail unreadable(HttpMessageNotReadableException e) {
        String detail = "Send one JSON object with a customer, a product and a whole quantity.";
        if (e.getCause() instanceof JacksonException cause) {
            detail += cause.getPath().isEmpty()
                    ? " " + cause.getOriginalMessage()
                    : " The value of " + cause.getPath().get(0).getPropertyName() + " does not fit.";
        }
        return ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, detail);
    }
}
