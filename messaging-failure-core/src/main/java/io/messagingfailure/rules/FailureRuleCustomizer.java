package io.messagingfailure.rules;

/** A bean that adds rules to the {@link FailureRuleRegistry} while the application starts. */
@FunctionalInterface
public interface FailureRuleCustomizer {

    /** Adds rules. Customizers run in bean order, which has no bearing on which rule matches. */
    void customize(FailureRuleRegistry rules);
}
