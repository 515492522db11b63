package io.messagingfailure.local;

import java.net.URI;

/** How to connect to one database of a local server. */
public record LocalDatabase(String url, String user, String password) {

    public int port() {
        return URI.create(url.substring("jdbc:".length())).getPort();
    }

    /** The same database, reached through a proxy to its {@link #port()}. */
    public LocalDatabase through(LocalProxy proxy) {
        return new LocalDatabase(url.replace(":" + port() + "/", ":" + proxy.port() + "/"), user, password);
    }
}
