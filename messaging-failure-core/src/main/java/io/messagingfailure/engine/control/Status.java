package io.messagingfailure.engine.control;

/**
 * A state with its reason.
 *
 * @param reason names exception types but never quotes their messages; empty if there is nothing to say
 */
public record Status(HandlerState state, String reason) {

    public static final Status NOT_STARTED = new Status(HandlerState.NOT_STARTED, "");
    public static final Status RUNNING = new Status(HandlerState.RUNNING, "");
}
