package io.messagingfailure.internal.kafka.handler;

import io.messagingfailure.deadletter.Envelope;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.AccessException;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.ParseException;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Assign;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.ConstructorReference;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.DataBindingPropertyAccessor;
import org.springframework.expression.spel.support.SimpleEvaluationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** A SpEL expression over the decoded {@code ConsumerRecord}. It can read properties and call instance methods. */
final class ExpressionSelector implements Selector {

    private static final Set<Class<?>> UNSUPPORTED = Set.of(
            Assign.class,
            BeanReference.class,
            ConstructorReference.class,
            FunctionReference.class,
            TypeReference.class);

    private final EvaluationContext context = SimpleEvaluationContext.forPropertyAccessors(
                    new EntryAccessor(), DataBindingPropertyAccessor.forReadOnlyAccess())
            .withInstanceMethods()
            .withAssignmentDisabled()
            .build();

    private final String attribute;
    private final String text;
    private final SpelExpression expression;

    /** The chains of properties that certainly start at the record, such as value, customer, id. */
    private final List<List<String>> paths = new ArrayList<>();

    private boolean needsKey;

    ExpressionSelector(String attribute, String text) {
        this.attribute = attribute;
        this.text = text;
        try {
            this.expression = new SpelExpressionParser().parseRaw(text);
        } catch (ParseException | IllegalStateException e) {
            throw Selector.refusal(attribute, text, "is not a valid expression (" + e.getMessage() + ")");
        }
        inspect(expression.getAST(), true);
    }

    private void inspect(SpelNode node, boolean onRecord) {
        List<SpelNode> steps = node instanceof CompoundExpression ? children(node) : List.of(node);
        SpelNode first = steps.get(0);
        if (first instanceof VariableReference) {
            if (!Set.of("#root", "#this").contains(first.toStringAST())) {
                throw Selector.refusal(attribute, text, "uses the unknown variable " + first.toStringAST());
            }
            needsKey |= onRecord || first.toStringAST().equals("#root");
        } else if (onRecord && first instanceof PropertyOrFieldReference property) {
            needsKey |= property.getName().equals("key");
            paths.add(steps.stream()
                    .takeWhile(PropertyOrFieldReference.class::isInstance)
                    .map(step -> ((PropertyOrFieldReference) step).getName())
                    .toList());
        } else if (onRecord) {
            needsKey |= first instanceof Indexer
                    || (first instanceof MethodReference call && call.getName().equals("key"));
        }
        for (SpelNode step : steps) {
            if (UNSUPPORTED.contains(step.getClass())) {
                throw Selector.refusal(attribute, text, "does more than read the record, at " + step.toStringAST());
            }
            boolean onElements = step instanceof Selection || step instanceof Projection;
            boolean takesNames = step instanceof Indexer || step instanceof InlineMap;
            for (SpelNode child : children(step)) {
                if (takesNames && child instanceof PropertyOrFieldReference name) {
                    // A bare word here may be a map's key, and not a property.
                    needsKey |= name.getName().equals("key");
                } else {
                    inspect(child, onRecord && !onElements);
                }
            }
        }
    }

    private static List<SpelNode> children(SpelNode node) {
        return IntStream.range(0, node.getChildCount()).mapToObj(node::getChild).toList();
    }

    boolean needsKey() {
        return needsKey;
    }

    /** Refuses a property that cannot exist. Only final classes are judged, since a subclass may have more. */
    void checkAgainst(Signature signature) {
        for (List<String> path : paths) {
            Class<?> type = switch (path.get(0)) {
                case "key" -> signature.key().toClass();
                case "value" -> signature.value().toClass();
                default -> propertyType(ConsumerRecord.class, path.get(0));
            };
            for (String name : path.subList(1, path.size())) {
                boolean known =
                        Modifier.isFinal(type.getModifiers()) && !type.isArray() && !Map.class.isAssignableFrom(type);
                type = known ? propertyType(type, name) : Object.class;
            }
        }
    }

    private Class<?> propertyType(Class<?> owner, String name) {
        String suffix = StringUtils.capitalize(name);
        Class<?> boxed = ClassUtils.resolvePrimitiveIfNecessary(owner);
        for (Method method : boxed.getMethods()) {
            if (method.getParameterCount() == 0
                    && List.of(name, "get" + suffix, "is" + suffix, "get" + name, "is" + name)
                            .contains(method.getName())) {
                return method.getReturnType();
            }
        }
        return Arrays.stream(boxed.getFields())
                .filter(field -> field.getName().equals(name))
                .findFirst()
                .map(Field::getType)
                .orElseThrow(() -> Selector.refusal(
                        attribute, text, "reads " + name + ", which is no public property of " + owner.getName()));
    }

    @Override
    public @Nullable Object select(Envelope envelope, @Nullable ConsumerRecord<?, ?> record) {
        try {
            return SelectedValues.unwrap(expression.getValue(context, record));
        } catch (RuntimeException e) {
            String hint = envelope.value() == null ? " It is a tombstone; value?.name allows for those." : "";
            throw new UndecodableRecordException(
                    "The selector %s = \"%s\" failed on this record.%s".formatted(attribute, text, hint), e);
        }
    }

    /** Reads a map's entries as properties. A missing entry is null, as a missing field of a class would be. */
    private static final class EntryAccessor implements PropertyAccessor {

        @Override
        public Class<?>[] getSpecificTargetClasses() {
            return new Class<?>[] {Map.class};
        }

        @Override
        public boolean canRead(EvaluationContext context, @Nullable Object target, String name) {
            return target instanceof Map;
        }

        @Override
        public TypedValue read(EvaluationContext context, @Nullable Object target, String name) {
            return new TypedValue(target instanceof Map<?, ?> map ? map.get(name) : null);
        }

        @Override
        public boolean canWrite(EvaluationContext context, @Nullable Object target, String name) {
            return false;
        }

        @Override
        public void write(EvaluationContext context, @Nullable Object target, String name, @Nullable Object value)
                throws AccessException {
            throw new AccessException("A selector only reads");
        }
    }
}
