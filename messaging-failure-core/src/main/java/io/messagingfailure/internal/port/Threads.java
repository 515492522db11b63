package io.messagingfailure.internal.port;

/** Makes the threads that may be started from inside a call or a request. */
public final class Threads {

    private Threads() {}

    /**
     * A daemon that inherits no thread-local values, such as a tenant. It keeps its creator's class loader, which newer
     * JDKs drop along with those values, and without which it would find no class in an executable jar.
     */
    public static Thread detached(String name, Runnable work) {
        Thread thread = new Thread(null, work, name, 0, false);
        thread.setContextClassLoader(Thread.currentThread().getContextClassLoader());
        thread.setDaemon(true);
        return thread;
    }
}
