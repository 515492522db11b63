package io.messagingfailure.internal.clients;

import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.SimpleEvaluationContext;

/** Something that the exceptions of several clients carry, such as a status. It needs none of their classes. */
public final class ClientProperty {

    private static final Log log = LogFactory.getLog(ClientProperty.class);
    private static final EvaluationContext CONTEXT = SimpleEvaluationContext.forReadOnlyDataBinding()
            .withInstanceMethods()
            .build();

    private final Map<String, Expression> byType;

    /** @param byType for the name of each class of exceptions, the Spring expression that reads the property */
    public ClientProperty(Map<String, String> byType) {
        SpelExpressionParser parser = new SpelExpressionParser();
        this.byType = byType.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(
                        Map.Entry::getKey, entry -> parser.parseExpression(entry.getValue())));
    }

    /** Null if the exception has no such property, or is from a version of its client that keeps it elsewhere. */
    public @Nullable Object of(Throwable link) {
        for (Class<?> type = link.getClass(); type != null; type = type.getSuperclass()) {
            Expression expression = byType.get(type.getName());
            if (expression != null) {
                try {
                    return expression.getValue(CONTEXT, link);
                } catch (RuntimeException | LinkageError e) {
                    log.debug("Could not read " + expression.getExpressionString() + " of " + type.getName(), e);
                }
            }
        }
        return null;
    }
}
