package io.messagingfailure.internal.batch;

/**
 * Chooses the size of each call, so as to find the messages of a batch that fail. It only ever guesses sizes: blame
 * needs a call of one, so a wrong guess costs calls and nothing else.
 */
final class Isolation {

    /** How many of the next messages are believed to include a culprit, or 0. */
    private int suspects;

    /** The size of the next call while nothing is suspected. */
    private int window = Integer.MAX_VALUE;

    private int handledSinceCulprit;
    private boolean foundCulprit;
    private int wholeBatchFailures;
    private boolean oneByOne;

    int nextSize() {
        if (oneByOne) {
            return 1;
        }
        return suspects > 0 ? Math.max(1, suspects / 2) : window;
    }

    void succeeded(int size) {
        handledSinceCulprit += size;
        if (suspects > 0) {
            // The culprit is in the other half, so that is split without being tried whole.
            suspects = Math.max(0, suspects - size);
        } else if (window < Integer.MAX_VALUE / 2) {
            window *= 2;
        }
    }

    /** @param attemptsBeforeProbing 0 to bisect, or how often the whole batch runs before its messages run singly */
    void failed(int size, int attemptsBeforeProbing) {
        if (attemptsBeforeProbing == 0) {
            suspects = size;
        } else {
            oneByOne = ++wholeBatchFailures >= attemptsBeforeProbing;
        }
    }

    /** After the first culprit the rest runs whole. After more, the next is expected as far off as the last was. */
    void failedAlone() {
        window = foundCulprit ? Math.max(1, handledSinceCulprit) : Integer.MAX_VALUE;
        foundCulprit = true;
        handledSinceCulprit = 0;
        suspects = 0;
    }

    void failedByName() {
        suspects = 0;
    }
}
