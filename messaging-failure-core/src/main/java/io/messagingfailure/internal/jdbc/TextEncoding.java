package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.StoreException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The characters that a database can hold in its text columns. */
record TextEncoding(Charset charset) {

    static final TextEncoding UNICODE = new TextEncoding(StandardCharsets.UTF_8);

    private static final Map<String, String> POSTGRES = Map.of(
            "UTF8",
            "UTF-8",
            "SQL_ASCII",
            "UTF-8",
            "LATIN1",
            "ISO-8859-1",
            "LATIN2",
            "ISO-8859-2",
            "LATIN9",
            "ISO-8859-15",
            "WIN1250",
            "windows-1250",
            "WIN1251",
            "windows-1251",
            "WIN1252",
            "windows-1252");

    /** SQL_ASCII takes any bytes. Every other encoding of a server holds ASCII at least. */
    static TextEncoding ofPostgres(String name) {
        return new TextEncoding(Charset.forName(POSTGRES.getOrDefault(name, "US-ASCII")));
    }

    /** Puts a question mark for each other character in an argument that is a text or an array of texts. */
    @Nullable
    Object fit(@Nullable Object argument) {
        if (charset.equals(StandardCharsets.UTF_8)) {
            return argument;
        }
        if (argument instanceof String[] texts) {
            return Arrays.stream(texts).map(this::fit).toArray(String[]::new);
        }
        return argument instanceof String text ? new String(text.getBytes(charset), charset) : argument;
    }

    /** Rows are found by these names, so two must not become one. */
    void requireName(String name) {
        if (!name.equals(fit(name))) {
            throw new StoreException(
                    "The database's encoding cannot hold the name '" + name
                            + "'. Choose a name in ASCII, or a database in UTF-8.",
                    null);
        }
    }
}
