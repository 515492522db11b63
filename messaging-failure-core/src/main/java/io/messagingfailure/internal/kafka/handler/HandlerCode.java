package io.messagingfailure.internal.kafka.handler;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.interceptor.TransactionAttribute;

/** The application's code behind a handler: a {@code @BatchHandler} or an adopted listener. Its text names it. */
public interface HandlerCode {

    /** Whether it takes one message, and not a batch. */
    boolean takesOne();

    /** What {@code @Transactional} on the method or its class asks for, if there is one. */
    @Nullable
    TransactionAttribute transactionAttribute();

    /** Names an annotation that would run the method again, or hide its failure, if there is one. */
    Optional<String> retryAnnotation();
}
