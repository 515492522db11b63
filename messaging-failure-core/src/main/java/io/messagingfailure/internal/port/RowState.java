package io.messagingfailure.internal.port;

/** Why a row is in the inbox. */
public enum RowState {
    /** It will run when it is due and the earlier rows of its key are gone. */
    WAITING,
    /** It failed for good and is on its way to the dead letters. */
    FAILED,
    /** It is a dead letter now, and this stub, which has no value and no headers, holds its key. */
    HELD
}
