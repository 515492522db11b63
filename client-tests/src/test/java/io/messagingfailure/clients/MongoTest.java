package io.messagingfailure.clients;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MongoTest extends ClientTest {

    private static final int OP_REPLY = 1;
    private static final int OP_MSG = 2013;
    private static final String HELLO = "{ok: 1, ismaster: true, minWireVersion: 0, maxWireVersion: 21}";

    private static void insert(int port, String options) {
        try (MongoClient client = MongoClients.create("mongodb://" + MockServer.HOST + ":" + port + "/?" + options)) {
            client.getDatabase("shop").getCollection("orders").insertOne(new Document());
        }
    }

    /** A server that answers every command but an insert, which it leaves to {@code onInsert}. */
    private int mongo(OnInsert onInsert) throws IOException {
        return server.serving((in, out) -> {
            for (byte[] start = in.readNBytes(16); start.length == 16; start = in.readNBytes(16)) {
                ByteBuffer header = ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN);
                String command = new String(in.readNBytes(header.getInt(0) - 16), ISO_8859_1);
                String answer = command.contains("insert") ? onInsert.answer(in) : HELLO;
                if (answer.isEmpty()) {
                    return;
                }
                out.write(reply(header, answer));
            }
        });
    }

    private interface OnInsert {

        /** The reply as JSON, or nothing to close the connection. */
        String answer(InputStream in) throws IOException;
    }

    private static byte[] reply(ByteBuffer request, String json) {
        ByteBuffer document = RawBsonDocument.parse(json).getByteBuffer().asNIO();
        boolean message = request.getInt(12) == OP_MSG;
        ByteBuffer reply =
                ByteBuffer.allocate((message ? 21 : 36) + document.remaining()).order(ByteOrder.LITTLE_ENDIAN);
        reply.putInt(reply.capacity()).putInt(0).putInt(request.getInt(4));
        if (message) {
            reply.putInt(OP_MSG).putInt(0).put((byte) 0);
        } else {
            reply.putInt(OP_REPLY).putInt(0).putLong(0).putInt(0).putInt(1);
        }
        return reply.put(document).array();
    }

    @Test
    void findingNoServerIsTransient() throws IOException {
        int port = server.refusing();

        assertTransient(() -> insert(port, "serverSelectionTimeoutMS=50"));
    }

    @Test
    void aTimeoutIsTransient() throws IOException {
        int port = mongo(in -> in.read() < 0 ? "" : HELLO);

        assertTransient(() -> insert(port, "timeoutMS=200"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            a closed connection  | true  | ""
            maxTimeMS            | true  | {ok: 0, code: 50, errmsg: 'mock'}
            no longer primary    | true  | {ok: 0, code: 10107, errmsg: 'mock'}
            shutting down        | true  | {ok: 0, code: 91, errmsg: 'mock'}
            a write conflict     | true  | {ok: 0, code: 112, errmsg: 'mock', errorLabels: ['TransientTransactionError']}
            slow replicas        | true  | {ok: 1, n: 1, writeConcernError: {code: 64, errmsg: 'mock'}}
            a duplicate key      | false | {ok: 1, n: 0, writeErrors: [{index: 0, code: 11000, errmsg: 'mock'}]}
            an invalid document  | false | {ok: 1, n: 0, writeErrors: [{index: 0, code: 121, errmsg: 'mock'}]}
            a bad value          | false | {ok: 0, code: 2, errmsg: 'mock'}
            """)
    void onlyTheErrorsOfAnOutageAreTransient(String what, boolean expected, String answer) throws IOException {
        int port = mongo(in -> answer);

        assertTransient(expected, () -> insert(port, "retryWrites=false"));
    }
}
