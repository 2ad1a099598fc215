package io.ringcall.internal.dialect;

/**
 * Tells a slow link from a stuck peer. Sockets and proxies may hold many seconds of frames, during
 * which a link takes nothing and a cancel has no answer, though the peer reads all the while. So
 * each PING says how many frames its sender has read. Time is counted in heartbeats. Owned by the
 * loop.
 */
final class LinkProgress {
  private static final long LONG_AGO = Integer.MAX_VALUE;

  // Counts of frames wrap, so they are compared by subtraction.
  private int peerRead;
  private int mark;
  private boolean reported;

  private long beatsSinceMark;
  private long beatsOfLastMark;
  private long beatsSincePeerRead = LONG_AGO;
  private long beatsSincePiece = LONG_AGO;
  private long beatsSinceItem = LONG_AGO;

  /** A peer cannot have read what was never sent. */
  void onPeerRead(int frames, long framesSent) {
    reported = true;
    if (frames - peerRead > 0 && (int) framesSent - frames >= 0) {
      peerRead = frames;
      beatsSincePeerRead = 0;
    }
  }

  void onPiece() {
    beatsSincePiece = 0;
  }

  void onItem() {
    beatsSinceItem = 0;
  }

  /** A peer whose own link is full sends no PING, so its pieces must do as a sign. */
  boolean movedSinceLastBeat() {
    return beatsSincePeerRead == 0 || beatsSincePiece == 0;
  }

  /** Times how long the peer takes to read up to the frames sent so far. */
  void onBeat(long framesSent) {
    beatsSinceMark++;
    beatsSincePeerRead++;
    beatsSincePiece++;
    beatsSinceItem++;
    if (peerRead - mark >= 0) {
      mark = (int) framesSent;
      beatsOfLastMark = beatsSinceMark;
      beatsSinceMark = 0;
    }
  }

  /** Whether the link moves, and is so far behind that an answer may still be on its way. */
  boolean isCatchingUp(long beatsAllowed) {
    boolean behind = Math.max(beatsSinceMark, beatsOfLastMark) > beatsAllowed / 2;
    boolean moving = Math.min(beatsSincePeerRead, beatsSinceItem) < beatsAllowed;
    return beatsSincePiece < beatsAllowed || (reported && behind && moving);
  }
}
