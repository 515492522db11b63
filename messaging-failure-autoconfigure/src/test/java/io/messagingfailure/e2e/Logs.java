package io.messagingfailure.e2e;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** What is logged while it is open. Tests share the log, so each looks at the lines that name its own handler. */
final class Logs extends AppenderBase<ILoggingEvent> implements AutoCloseable {

    private record Line(Level level, String text) {}

    private final Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    private final Queue<Line> lines = new ConcurrentLinkedQueue<>();
    private final String quotedName;

    Logs(String handler) {
        quotedName = "'" + handler + "'";
        start();
        root.addAppender(this);
    }

    @Override
    protected void append(ILoggingEvent event) {
        if (event.getLevel().isGreaterOrEqual(Level.INFO)) {
            lines.add(new Line(
                    event.getLevel(),
                    event.getFormattedMessage() + ThrowableProxyUtil.asString(event.getThrowableProxy())));
        }
    }

    /** The handler's lines that contain {@code text}. */
    List<String> about(String text) {
        return own().map(Line::text).filter(line -> line.contains(text)).toList();
    }

    /** The handler's lines at ERROR. */
    List<String> errors() {
        return own().filter(line -> line.level().equals(Level.ERROR))
                .map(Line::text)
                .toList();
    }

    /** Every logger's lines, with their exceptions. */
    List<String> all() {
        return lines.stream().map(Line::text).toList();
    }

    private Stream<Line> own() {
        return lines.stream().filter(line -> line.text().contains(quotedName));
    }

    @Override
    public void close() {
        root.detachAppender(this);
    }
}
