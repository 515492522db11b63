package io.messagingfailure.internal.port;

import java.util.List;

/**
 * What must hold for a settlement to commit, besides that each of its positions still has its owner.
 *
 * @param gone inbox rows that earlier settlements have deleted under a {@link Mode#SHARE shared} fence. Those raised no
 *     version, so only a row that is back shows that the database has lost their commit. It fences this settlement.
 */
public record Fence(Mode mode, List<RowId> gone) {

    public static final Fence ADVANCE = new Fence(Mode.ADVANCE, List.of());

    /** What becomes of the positions. */
    public enum Mode {
        /** They are written. Each must find the version before its own. */
        ADVANCE,
        /**
         * They are only checked, so that parallel calls do not queue for them. There is one, and it must find its
         * version or a later one. A claim waits until this settlement is over. The settlement inserts and updates no
         * inbox row. It deletes at least one, and each must be there as {@link RowState#WAITING}.
         */
        SHARE
    }
}
