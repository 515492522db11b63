package io.messagingfailure.internal.kafka.handler;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;

/** Reads bytes as text. Unlike {@code new String}, it refuses what the charset does not allow. */
record TextReader(Part part, Charset charset) {

    String read(byte[] bytes) {
        try {
            return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new UndecodableRecordException(
                    "The %s is not valid %s. Set the consumer property %s.encoding to the encoding that the producer uses. If it is not text, take it as byte[] or set %3$s."
                            .formatted(part, charset, part.property()),
                    e);
        }
    }
}
