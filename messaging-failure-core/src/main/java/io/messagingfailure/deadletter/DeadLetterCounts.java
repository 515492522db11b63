package io.messagingfailure.deadletter;

import java.util.Map;

/** How many dead letters there are. Each map is in name order, holds no zeros, and adds up to the total. */
public record DeadLetterCounts(
        long total, Map<String, Long> byHandler, Map<String, Long> byTopic, Map<String, Long> byExceptionType) {}
