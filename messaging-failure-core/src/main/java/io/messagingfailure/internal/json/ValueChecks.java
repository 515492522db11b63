package io.messagingfailure.internal.json;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Chooses the checks for a type.
 *
 * @param fractionsProperty the Boot property that cuts fractions off
 * @param nanosProperty the Boot property that, when false, reads timestamps as milliseconds
 */
record ValueChecks(String fractionsProperty, String nanosProperty) {

    /** @param hasCoercion whether the application has said how fractions become a given type, which then decides */
    List<ValueCheck> of(Class<?> type, Predicate<Class<?>> hasCoercion) {
        List<ValueCheck> checks = new ArrayList<>();
        // An array of primitives reads its numbers itself.
        Class<?> number = type.isArray() && type.getComponentType().isPrimitive() ? type.getComponentType() : type;
        if (WholeNumbers.appliesTo(number) && !hasCoercion.test(number)) {
            checks.add(new WholeNumbers(type, fractionsProperty));
        }
        if (NumberRanges.appliesTo(type)) {
            checks.add(new NumberRanges(type));
        }
        if (Timestamps.appliesTo(type)) {
            checks.add(new Timestamps(type, nanosProperty, false));
        }
        return checks;
    }
}
