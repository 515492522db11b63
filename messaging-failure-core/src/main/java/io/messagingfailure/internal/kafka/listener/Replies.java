package io.messagingfailure.internal.kafka.listener;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.kafka.handler.InvalidHandlerException;
import io.messagingfailure.outbox.Outbox;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.adapter.MessagingMessageListenerAdapter;
import org.springframework.kafka.requestreply.ReplyingKafkaTemplate;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.kafka.support.SendResult;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.util.ClassUtils;

/** Takes what spring-kafka's adapter would send as a listener's reply, and sends it through the outbox. */
final class Replies {

    private static final ThreadLocal<@Nullable List<Supplier<ProducerRecord<Object, Object>>>> OF_CALL =
            new ThreadLocal<>();

    private final @Nullable ProducerInterceptor<Object, Object> interceptor;
    private final Outbox outbox;
    private final TransactionOperations transactions;

    /**
     * @param producers what the outbox serializes and publishes with
     * @param transactions on the store's {@code DataSource}; they join the lane's if the call has one
     */
    Replies(
            String name,
            ListenerSetup setup,
            Outbox outbox,
            ProducerFactory<?, ?> producers,
            TransactionOperations transactions) {
        KafkaTemplate<Object, Object> template = requireNonNull(setup.replyTemplate());
        Class<?> type = ClassUtils.getUserClass(template);
        if ((type != KafkaTemplate.class && type != ReplyingKafkaTemplate.class)
                || !producers.equals(template.getProducerFactory())) {
            throw new InvalidHandlerException(
                    "The listener '" + name + "' cannot be adopted: its replies go through the outbox, but its reply"
                            + " template is not a plain KafkaTemplate on the application's primary ProducerFactory.",
                    "Give its container factory such a template, or add the listener to messaging.listeners.exclude.");
        }
        this.interceptor = setup.replyInterceptor();
        this.outbox = outbox;
        this.transactions = transactions;
        ((MessagingMessageListenerAdapter<?, ?>) setup.adapter()).setReplyTemplate(new Collecting(template));
    }

    static boolean arePossible(ListenerSetup setup) {
        return setup.replyTemplate() != null && setup.methods().stream().anyMatch(method -> mayReply(setup, method));
    }

    private static boolean mayReply(ListenerSetup setup, Method method) {
        boolean addressed = AnnotatedElementUtils.hasAnnotation(method, SendTo.class)
                || AnnotatedElementUtils.hasAnnotation(setup.userClass(), SendTo.class);
        return KafkaUtils.returnTypeMessageOrCollectionOf(method)
                || (addressed && (method.getReturnType() != void.class || setup.errorHandler() != null));
    }

    /** The adapter swallows what a send throws. So all that can fail happens here, after it has returned. */
    void sendAfter(Runnable adapter) {
        List<Supplier<ProducerRecord<Object, Object>>> replies = new ArrayList<>();
        OF_CALL.set(replies);
        try {
            adapter.run();
        } finally {
            OF_CALL.remove();
        }
        if (!replies.isEmpty()) {
            transactions.executeWithoutResult(unused -> replies.stream()
                    .map(Supplier::get)
                    .forEach(reply -> outbox.send(interceptor == null ? reply : interceptor.onSend(reply))));
        }
    }

    /** The adapter uses only these two methods. */
    private static final class Collecting extends KafkaTemplate<Object, Object> {

        private final KafkaTemplate<Object, Object> template;

        Collecting(KafkaTemplate<Object, Object> template) {
            super(template.getProducerFactory());
            this.template = template;
        }

        @Override
        public CompletableFuture<SendResult<Object, Object>> send(String topic, @Nullable Object value) {
            return collect(() -> new ProducerRecord<>(topic, value));
        }

        @Override
        @SuppressWarnings("unchecked")
        public CompletableFuture<SendResult<Object, Object>> send(Message<?> message) {
            return collect(() -> (ProducerRecord<Object, Object>)
                    template.getMessageConverter().fromMessage(message, template.getDefaultTopic()));
        }

        private CompletableFuture<SendResult<Object, Object>> collect(Supplier<ProducerRecord<Object, Object>> reply) {
            requireNonNull(OF_CALL.get(), "A reply came after its listener had returned")
                    .add(reply);
            return new CompletableFuture<>();
        }
    }
}
