package io.messagingfailure.support;

/** How much is tested. {@code mvn verify} runs the quick suite; CI, {@code -Dtest} and an IDE leave nothing out. */
public final class Suite {

    /** The tag of tests that the quick suite leaves out, since they wait for real timeouts or start more programs. */
    public static final String SLOW = "slow";

    /** Whether a test that has several variants is to run only the main ones. */
    public static final boolean QUICK = Boolean.getBoolean("quickSuite");

    private Suite() {}
}
