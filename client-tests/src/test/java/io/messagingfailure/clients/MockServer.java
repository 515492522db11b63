package io.messagingfailure.clients;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;

/** The servers of one test, on loopback. Each method starts one and returns its port. */
final class MockServer implements Closeable {

    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    static final String HOST = LOOPBACK.getHostAddress();

    /** What a server does with a connection, which is closed afterwards. */
    interface Conversation {

        void hold(InputStream in, OutputStream out) throws IOException;
    }

    private final List<Closeable> open = new CopyOnWriteArrayList<>();

    static String url(int port) {
        return "http://" + HOST + ":" + port;
    }

    /** A whole HTTP reply. It is JSON unless a header says otherwise. */
    static String reply(int status, String body, String... headers) {
        String lines = headers.length == 0 ? "" : String.join("\r\n", headers) + "\r\n";
        return "HTTP/1.1 " + status + " Mock\r\nConnection: close\r\nContent-Length: " + body.length() + "\r\n"
                + (lines.contains("Content-Type") ? "" : "Content-Type: application/json\r\n") + lines + "\r\n" + body;
    }

    /** The port is taken, so that nobody else can listen on it. */
    int refusing() throws IOException {
        Socket bound = new Socket();
        open.add(bound);
        bound.bind(new InetSocketAddress(LOOPBACK, 0));
        return bound.getLocalPort();
    }

    int silent() throws IOException {
        return serving((in, out) -> in.transferTo(OutputStream.nullOutputStream()));
    }

    /** Reads an HTTP request and closes the connection. */
    int hangingUp() throws IOException {
        return http(request -> "");
    }

    int answering(int status, String body, String... headers) throws IOException {
        return http(request -> reply(status, body, headers));
    }

    /** Sends what {@code replies} makes of the first line of the request. */
    int http(UnaryOperator<String> replies) throws IOException {
        return serving((in, out) -> {
            String request = line(in);
            int length = 0;
            for (String header = line(in); !header.isEmpty(); header = line(in)) {
                if (header.toLowerCase(Locale.ROOT).startsWith("content-length:")) {
                    length = Integer.parseInt(
                            header.substring(header.indexOf(':') + 1).strip());
                }
            }
            in.skipNBytes(length);
            out.write(replies.apply(request).getBytes(ISO_8859_1));
        });
    }

    int serving(Conversation conversation) throws IOException {
        ServerSocket server = new ServerSocket(0, 50, LOOPBACK);
        open.add(server);
        inBackground(server, () -> {
            while (!server.isClosed()) {
                Socket socket = server.accept();
                open.add(socket);
                inBackground(socket, () -> conversation.hold(socket.getInputStream(), socket.getOutputStream()));
            }
        });
        return server.getLocalPort();
    }

    static String line(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException();
            }
            line.append((char) next);
        }
        return line.toString().strip();
    }

    private interface Work {

        void run() throws IOException;
    }

    private static void inBackground(Closeable socket, Work work) {
        Thread thread = new Thread(() -> {
            try (socket) {
                work.run();
            } catch (IOException ignored) {
                // The client has gone, or the test has ended.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        for (Closeable socket : open) {
            socket.close();
        }
    }
}
