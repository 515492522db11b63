package io.messagingfailure.local;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A TCP proxy to a port on loopback that can act as a network that drops every packet. Connections then stay open and
 * get no answer, and neither end learns that the other has closed. As with TCP, what was sent arrives once the network
 * is back. Any thread may call any method.
 */
public final class LocalProxy implements AutoCloseable {

    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final ServerSocket listener;
    private final Set<Link> links = new HashSet<>();
    private int target;
    private boolean dropping;
    private long dropped;
    private long roundTrips;

    private LocalProxy(int target) throws IOException {
        this.listener = new ServerSocket(0, 200, LOOPBACK);
        this.target = target;
    }

    /** Starts a proxy on a free port, which passes everything on to {@code port}. */
    public static LocalProxy to(int port) {
        try {
            LocalProxy proxy = new LocalProxy(port);
            inBackground(proxy::accept);
            return proxy;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** From now on nothing passes, on open connections or on new ones. */
    public synchronized void drop() {
        dropping = true;
    }

    /** Ends a {@link #drop()}. Connections that were not abandoned go on where they stopped. */
    public synchronized void restore() {
        dropping = false;
        notifyAll();
    }

    /** The connections that are open now never pass anything again, as when a firewall has forgotten them. */
    public synchronized void abandonConnections() {
        links.forEach(link -> link.abandoned = true);
    }

    /** Closes both ends of the abandoned connections, as TCP's keepalive does in the end. */
    public synchronized void closeAbandoned() {
        links.stream().filter(link -> link.abandoned).toList().forEach(Link::close);
    }

    /** New connections go to another port, as when a host name moves to another server. */
    public synchronized void redirect(int port) {
        target = port;
    }

    /** How often a connection had something to pass on and could not. It shows that a drop was felt. */
    public synchronized long dropped() {
        return dropped;
    }

    /** How often a server has begun to answer after its client had sent something. */
    public synchronized long roundTrips() {
        return roundTrips;
    }

    @Override
    public synchronized void close() {
        closeQuietly(listener);
        List.copyOf(links).forEach(Link::close);
    }

    private void accept() {
        try {
            while (true) {
                open(listener.accept());
            }
        } catch (IOException e) {
            close();
        }
    }

    private synchronized void open(Socket client) {
        Link link = new Link(client);
        links.add(link);
        if (listener.isClosed()) {
            link.close();
        } else {
            inBackground(link::connect);
        }
    }

    /** Waits until the network lets the link's packets through, or the link is closed. */
    private synchronized void awaitPassage(Link link) throws InterruptedException {
        if (dropping || link.abandoned) {
            dropped++;
        }
        while ((dropping || link.abandoned) && links.contains(link)) {
            wait();
        }
    }

    private synchronized void count(Link link, boolean fromClient) {
        if (link.asked && !fromClient) {
            roundTrips++;
        }
        link.asked = fromClient;
    }

    private synchronized InetSocketAddress target() {
        return new InetSocketAddress(LOOPBACK, target);
    }

    private synchronized void forget(Link link) {
        links.remove(link);
        notifyAll();
    }

    private static void inBackground(Runnable task) {
        Thread thread = new Thread(task, "local-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            // It is of no more use either way.
        }
    }

    /** A client's connection, and the one to the server that continues it. */
    private final class Link {

        private final Socket client;
        private final Socket server = new Socket();
        private boolean abandoned;
        private boolean asked;

        Link(Socket client) {
            this.client = client;
        }

        void connect() {
            try {
                awaitPassage(this);
                server.connect(target());
            } catch (IOException | InterruptedException e) {
                close();
                return;
            }
            inBackground(() -> pass(server, client));
            pass(client, server);
        }

        private void pass(Socket from, Socket to) {
            try {
                copy(from, to);
                awaitPassage(this);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                close();
            }
        }

        private void copy(Socket from, Socket to) throws InterruptedException {
            byte[] buffer = new byte[16 * 1024];
            try {
                to.setTcpNoDelay(true);
                InputStream in = from.getInputStream();
                OutputStream out = to.getOutputStream();
                for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                    awaitPassage(this);
                    count(this, from.equals(client));
                    out.write(buffer, 0, length);
                }
            } catch (IOException e) {
                // A reset ends the link as a close does.
            }
        }

        void close() {
            closeQuietly(client);
            closeQuietly(server);
            forget(this);
        }
    }
}
