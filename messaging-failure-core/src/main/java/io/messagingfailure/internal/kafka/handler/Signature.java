package io.messagingfailure.internal.kafka.handler;

import io.messagingfailure.internal.port.Decoded;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.BaseStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.messaging.Message;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ObjectUtils;

/**
 * What a handler method takes.
 *
 * @param shape how the messages are gathered
 * @param element the class of one message as the method receives it
 * @param key the type of the keys, which is {@code Object} unless the method names one
 * @param value the type of the values
 */
record Signature(Shape shape, Class<?> element, ResolvableType key, ResolvableType value) {

    enum Shape {
        ONE,
        LIST,
        ARRAY
    }

    private static final ResolvableType ANY = ResolvableType.forClass(Object.class);

    private static final List<Class<?>> WRAPPERS =
            List.of(Message.class, ConsumerRecords.class, BaseStream.class, Iterator.class, Future.class);

    /** Types that may be absent from the class path. */
    private static final Pattern STREAMS = Pattern.compile(
            "(reactor\\.core|org\\.reactivestreams|io\\.reactivex|kotlinx\\.coroutines|kotlin\\.sequences)\\..*|java\\.util\\.concurrent\\.Flow\\$.*");

    /** Reads a method's signature, or refuses it with the signature to use. */
    static Signature of(Method method, Class<?> userClass, String description) {
        String fault = faultOfMethod(method, userClass);
        if (fault != null) {
            throw refusal(method, description, fault);
        }
        ResolvableType parameter = ResolvableType.forMethodParameter(method, 0, userClass);
        Class<?> raw = parameter.toClass();
        Shape shape = raw == List.class ? Shape.LIST : raw.isArray() && raw != byte[].class ? Shape.ARRAY : Shape.ONE;
        ResolvableType element = switch (shape) {
            case ONE -> parameter;
            case LIST -> parameter.getGeneric(0);
            case ARRAY -> parameter.getComponentType();
        };
        boolean records = element.toClass() == ConsumerRecord.class;
        ResolvableType key = records ? element.getGeneric(0) : ANY;
        ResolvableType value = records ? element.getGeneric(1) : element;

        if (raw == Iterable.class || (shape == Shape.ONE && Collection.class.isAssignableFrom(raw))) {
            throw refusal(method, description, "takes " + raw.getSimpleName() + ", but a batch is a List or an array");
        }
        if (isWrapper(value.toClass())) {
            throw refusal(method, description, "takes " + value.toClass().getSimpleName() + ", which is not supported");
        }
        // Kotlin compiles List<Any> to List<?>.
        boolean unknown = value.resolve() == null && !KotlinDetector.isKotlinType(method.getDeclaringClass());
        if (unknown || Types.hasOpenVariable(method.getGenericParameterTypes()[0], userClass)) {
            throw refusal(method, description, "does not say of which type its messages are");
        }
        return new Signature(shape, element.toClass(), key, value);
    }

    private static @Nullable String faultOfMethod(Method method, Class<?> userClass) {
        if (Arrays.stream(method.getParameterTypes())
                .anyMatch(type -> type.getName().equals("kotlin.coroutines.Continuation"))) {
            return "is a suspend function, but its work must be done on the calling thread when it returns";
        }
        if (AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(userClass, Async.class)) {
            return "is @Async, so its messages would count as handled before it has run";
        }
        if (Modifier.isStatic(method.getModifiers())) {
            return "is static";
        }
        if (method.getReturnType() != void.class) {
            return "returns %s, but nothing would wait for a result or read it"
                    .formatted(method.getReturnType().getSimpleName());
        }
        return method.getParameterCount() == 1 ? null : "has " + method.getParameterCount() + " parameters";
    }

    private static boolean isWrapper(Class<?> type) {
        return WRAPPERS.stream().anyMatch(wrapper -> wrapper.isAssignableFrom(type))
                || STREAMS.matcher(type.getName()).matches();
    }

    private static InvalidHandlerException refusal(Method method, String description, String fault) {
        return new InvalidHandlerException(
                "The handler " + description + " " + fault + ".",
                "Declare it as a synchronous instance method, void " + method.getName()
                        + "(List<T> items), with your payload's class for T. It may also take T[],"
                        + " List<ConsumerRecord<K, T>> (for keys and headers), one T or one ConsumerRecord<K, T>.");
    }

    boolean takesRecords() {
        return element == ConsumerRecord.class;
    }

    /** Gathers items into the method's argument, which the method is free to change. */
    Object argument(List<Decoded.Item> items) {
        return switch (shape) {
            case ONE -> {
                if (items.size() != 1) {
                    throw new IllegalArgumentException("A handler of one message was given " + items.size());
                }
                yield items.get(0).argument();
            }
            case LIST -> {
                List<Object> list = new ArrayList<>(items.size());
                items.forEach(item -> list.add(item.argument()));
                yield list;
            }
            case ARRAY -> {
                Object array = Array.newInstance(element, items.size());
                int index = 0;
                for (Decoded.Item item : items) {
                    Array.set(array, index++, item.argument());
                }
                yield array;
            }
        };
    }

    /** Whether a list or an array holds the very items in the very places that {@link #argument} gave them. */
    boolean holdsExactly(List<Decoded.Item> items, @Nullable Object argument) {
        return argument != null
                && (argument instanceof List<?> list ? list.size() : Array.getLength(argument)) == items.size()
                && changedPlaces(items, argument).isEmpty();
    }

    /** The places in {@code argument} that no longer hold the item that {@link #argument} put there. */
    @SuppressWarnings("ReferenceEquality")
    BitSet changedPlaces(List<Decoded.Item> items, Object argument) {
        BitSet changed = new BitSet();
        if (items.size() > 1) {
            Object[] now = argument instanceof List<?> list ? list.toArray() : ObjectUtils.toObjectArray(argument);
            for (int i = 0; i < items.size(); i++) {
                Object given = items.get(i).argument();
                changed.set(i, i >= now.length || !(element.isPrimitive() ? given.equals(now[i]) : given == now[i]));
            }
        }
        return changed;
    }
}
