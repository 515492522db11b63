package io.messagingfailure.test;

import org.springframework.test.context.TestContext;
import org.springframework.test.context.support.AbstractTestExecutionListener;
import org.springframework.test.context.transaction.TransactionalTestExecutionListener;

/** Gives each test method empty tables and new lanes, before any transaction of the test's begins. */
final class ResetListener extends AbstractTestExecutionListener {

    @Override
    public int getOrder() {
        return TransactionalTestExecutionListener.ORDER - 1;
    }

    @Override
    public void beforeTestMethod(TestContext test) {
        test.getApplicationContext().getBean(TestMessaging.class).reset();
    }
}
