package io.messagingfailure.test;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.lane.Lane;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.runtime.LaneDriver;
import io.messagingfailure.internal.runtime.Observers;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Collects the application's handlers in place of their threads. It needs no other bean, as the store needs it. */
final class TestLanes implements LaneDriver {

    /** What it takes to make a handler's lane. */
    record Recipe(HandlerInfo info, Observers observers, Contexts contexts, Function<LaneContext, Lane> lanes) {}

    final TestClock time = new TestClock();
    final List<Recipe> recipes = new ArrayList<>();

    @Override
    public Clock clock() {
        return time.withZone(ZoneOffset.UTC);
    }

    @Override
    public void adopt(HandlerInfo handler, Observers observers, Contexts contexts, Function<LaneContext, Lane> lanes) {
        recipes.add(new Recipe(handler, observers, contexts, lanes));
    }
}
