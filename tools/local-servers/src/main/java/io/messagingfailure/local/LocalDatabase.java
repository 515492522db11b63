package io.messagingfailure.local;

/** How to connect to one database of a local server. */
public record LocalDatabase(String url, String user, String password) {}
