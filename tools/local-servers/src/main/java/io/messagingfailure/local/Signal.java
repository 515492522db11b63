package io.messagingfailure.local;

import java.io.IOException;
import java.io.UncheckedIOException;

/** The POSIX signals that Java cannot send by itself. */
public enum Signal {
    QUIT,
    KILL,
    STOP,
    CONT;

    /** Returns once the signal has been sent. */
    public void send(long pid) {
        try {
            Process kill = new ProcessBuilder("sh", "-c", "kill -s " + name() + " " + pid).start();
            if (kill.onExit().join().exitValue() != 0) {
                throw new IllegalStateException("Could not send SIG" + name() + " to process " + pid);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
