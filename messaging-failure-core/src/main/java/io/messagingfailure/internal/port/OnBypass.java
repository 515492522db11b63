package io.messagingfailure.internal.port;

/** What a handler does about a bypassed failure. */
public enum OnBypass {
    /** Wait and try again, with a capped back-off. */
    PAUSE,
    /** Stop this handler until an operator resumes it or the application restarts. */
    STOP_HANDLER,
    /** Close the application context. */
    STOP_APPLICATION
}
