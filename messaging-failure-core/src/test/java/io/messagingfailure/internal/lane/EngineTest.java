package io.messagingfailure.internal.lane;

import static java.time.Duration.ofMinutes;

import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.simulation.Kind;
import io.messagingfailure.simulation.Promise;
import io.messagingfailure.simulation.QuietLogs;
import io.messagingfailure.simulation.Sent;
import io.messagingfailure.simulation.Setup;
import io.messagingfailure.simulation.World;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.ExtendWith;

/** A base for tests that drive real lanes on the simulated clock. They change {@link #setup} before the first use of the world. */
@ExtendWith(QuietLogs.class)
abstract class EngineTest {

    final Setup setup = new Setup();
    private World world;

    World world() {
        if (world == null) {
            world = new World(1, setup);
            world.alwaysReplayOthers = true;
            world.start();
        }
        return world;
    }

    /** Sends messages that each have a key of their own. */
    List<Sent> send(int count, Kind kind) {
        return IntStream.range(0, count)
                .mapToObj(i -> world().send("key" + world().sent.size(), kind))
                .toList();
    }

    List<Sent> send(String key, Kind... kinds) {
        return Arrays.stream(kinds).map(kind -> world().send(key, kind)).toList();
    }

    Sent sendOne(Kind kind) {
        return send(1, kind).get(0);
    }

    void settle() {
        world().settle(ofMinutes(5));
        Promise.assertAllKept(world());
    }

    void pause() {
        world().control(now -> new Control(true, now.resumes(), now.releases(), now.revision()));
    }

    List<Integer> callSizes() {
        return world().calls.stream().map(List::size).toList();
    }

    Status status() {
        return world().nodes.get(0).statuses().get(0);
    }

    InboxRow deadLetterOf(Sent sent) {
        return world().letterOf(sent).row();
    }
}
