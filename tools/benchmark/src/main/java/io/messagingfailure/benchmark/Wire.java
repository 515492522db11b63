package io.messagingfailure.benchmark;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import javax.net.SocketFactory;

/** The driver's sockets: they count statements and round trips, and can delay each trip as a network would. */
public final class Wire extends SocketFactory {

    static final String URL_OPTIONS = "?sslmode=disable&gssEncMode=disable&socketFactory=" + Wire.class.getName();

    /** Executed statements, {@code BEGIN} and {@code COMMIT} included. */
    static final AtomicLong statements = new AtomicLong();

    static final AtomicLong roundTrips = new AtomicLong();

    /** How much longer than asked a thread sleeps on a machine that is not busy. */
    private static final Duration OVERSLEEP = measureOversleep();

    private static volatile Duration delay = Duration.ZERO;

    /** The thread that gets an answer sleeps before it reads on, so the delay needs no thread and no spinning. */
    static <T> T delayedBy(Duration roundTrip, Supplier<T> work) {
        delay = roundTrip.minus(OVERSLEEP);
        try {
            return work.get();
        } finally {
            delay = Duration.ZERO;
        }
    }

    /** The lower quartile, since a sample is longer if the thread had to wait for a processor. */
    private static Duration measureOversleep() {
        Duration asked = Duration.ofMillis(1);
        long[] nanos = new long[100];
        for (int i = 0; i < nanos.length; i++) {
            long start = System.nanoTime();
            Progress.sleep(asked);
            nanos[i] = System.nanoTime() - start;
        }
        Arrays.sort(nanos);
        return Duration.ofNanos(nanos[nanos.length / 4]).minus(asked);
    }

    @Override
    public Socket createSocket() {
        return new Counting();
    }

    @Override
    public Socket createSocket(String host, int port) {
        throw new UnsupportedOperationException("The driver connects its sockets itself");
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
        return createSocket(host, port);
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        return createSocket(host.getHostAddress(), port);
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
        return createSocket(host, port);
    }

    private static final class Counting extends Socket {

        private boolean asked;

        /** Each message is a type, a length of four bytes and a body. The first has no type. */
        private int headerLeft = 4;

        private int length;
        private int bodyLeft;

        @Override
        public OutputStream getOutputStream() throws IOException {
            return new FilterOutputStream(super.getOutputStream()) {
                @Override
                public void write(byte[] bytes, int from, int count) throws IOException {
                    asked = true;
                    follow(bytes, from, from + count);
                    out.write(bytes, from, count);
                }

                @Override
                public void write(int b) throws IOException {
                    write(new byte[] {(byte) b}, 0, 1);
                }
            };
        }

        private void follow(byte[] bytes, int from, int to) {
            for (int at = from; at < to; ) {
                if (bodyLeft > 0) {
                    int skipped = Math.min(bodyLeft, to - at);
                    bodyLeft -= skipped;
                    at += skipped;
                } else if (headerLeft == 0) {
                    byte type = bytes[at++];
                    statements.addAndGet(type == 'E' || type == 'Q' ? 1 : 0);
                    headerLeft = 4;
                } else {
                    length = length << 8 | (bytes[at++] & 0xff);
                    bodyLeft = --headerLeft == 0 ? length - 4 : 0;
                }
            }
        }

        @Override
        public InputStream getInputStream() throws IOException {
            return new FilterInputStream(super.getInputStream()) {
                @Override
                public int read(byte[] bytes, int from, int count) throws IOException {
                    int read = in.read(bytes, from, count);
                    if (asked) {
                        asked = false;
                        roundTrips.incrementAndGet();
                        Progress.sleep(delay);
                    }
                    return read;
                }
            };
        }
    }
}
