package io.messagingfailure.internal.json;

import org.springframework.core.ResolvableType;

/** The application's mapper, of either Jackson. It is safe for several threads. */
public interface JsonLibrary {

    /**
     * Reads with a copy of the mapper, which refuses what it would otherwise misread.
     *
     * @throws UnsuitableMapperException if the type relies on annotations that the mapper ignores
     */
    StrictReader strictReader(ResolvableType type);

    /** Reads as the mapper itself does. */
    <T> T read(byte[] json, Class<T> type);

    byte[] write(Object value);

    /** The Boot property by which an application asks that 2.9 be read as 2. */
    String fractionsProperty();

    /** A copy that reads 2.9 as 2. */
    JsonLibrary cuttingFractions();
}
