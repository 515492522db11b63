package io.messagingfailure.internal.autoconfigure;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Reports a set-up that cannot work as a description and an action, in place of a stack trace. */
final class InvalidSetupFailureAnalyzer extends AbstractFailureAnalyzer<InvalidSetupException> {

    @Override
    protected FailureAnalysis analyze(Throwable rootFailure, InvalidSetupException cause) {
        return new FailureAnalysis(cause.problem(), cause.action(), cause);
    }
}
