package io.ringcall.roce.internal;

import io.ringcall.internal.link.Link;

/**
 * The sender's view of a {@code roce://} ring. A message is a run of frames that starts on a cache
 * line and does not wrap; it has the same offset here and in the peer's ring. Its bytes are free
 * again once the peer has acknowledged it and the device has finished with it.
 *
 * <p>Positions count bytes from the start of the connection.
 */
final class SendWindow {
  static final int NO_ROOM = Link.NO_ROOM;

  /** The messages that may be unacknowledged. */
  static final int MAX_MESSAGES = 56;

  private static final int RECORDS = 64;

  private final int ringBytes;
  private final long[] ends = new long[RECORDS];
  private final long[] sendNumbers = new long[RECORDS];

  private long freedPosition;
  private long messageStart;
  private long head;
  private long claimed;
  private long sealed;
  private long acknowledged;
  private long freed;

  SendWindow(int ringBytes) {
    this.ringBytes = ringBytes;
  }

  boolean hasOpenMessage() {
    return head != messageStart;
  }

  /**
   * Finds room at the end of the open message, which is kept short so that several can be in
   * flight.
   */
  int claimInOpenMessage(int length) {
    int offset = messageOffset() + messageLength();
    if (messageLength() + length > ringBytes / 4
        || offset + length > ringBytes
        || head + length - freedPosition > ringBytes) {
      return NO_ROOM;
    }
    claimed = head;
    return offset;
  }

  /** Finds room for the first frame of a message. None may be open. */
  int claimInNewMessage(int length) {
    if (!fitsNewMessage(length)) {
      return NO_ROOM;
    }
    claimed = startFor(length);
    return offsetOf(claimed);
  }

  /** Whether such a frame could begin a message, after the open one if there is one. */
  boolean fitsNewMessage(int length) {
    return sealed + (hasOpenMessage() ? 1 : 0) - freed < MAX_MESSAGES
        && startFor(length) + length - freedPosition <= ringBytes;
  }

  void commit(int length) {
    if (!hasOpenMessage()) {
      messageStart = claimed;
    }
    head = claimed + length;
  }

  int messageOffset() {
    return offsetOf(messageStart);
  }

  int messageLength() {
    return (int) (head - messageStart);
  }

  long position() {
    return head;
  }

  /** Ends the open message, which the send with this number carries. */
  void seal(long sendNumber) {
    head = alignedHead();
    messageStart = head;
    int record = (int) (sealed++ % RECORDS);
    ends[record] = head;
    sendNumbers[record] = sendNumber;
  }

  /** Takes the low 16 bits of the peer's count of messages read. False if it cannot be true. */
  boolean acknowledge(int count) {
    int more = (count - (int) acknowledged) & 0xFFFF;
    if (more > sealed - acknowledged) {
      return false;
    }
    acknowledged += more;
    return true;
  }

  void free(long sendsRetired) {
    while (freed < acknowledged && sendNumbers[(int) (freed % RECORDS)] <= sendsRetired) {
      freedPosition = ends[(int) (freed++ % RECORDS)];
    }
  }

  private long startFor(int length) {
    long start = alignedHead();
    return offsetOf(start) + length > ringBytes ? start + ringBytes - offsetOf(start) : start;
  }

  private long alignedHead() {
    return (head + QueueLink.CACHE_LINE - 1) & -QueueLink.CACHE_LINE;
  }

  private int offsetOf(long position) {
    return (int) position & (ringBytes - 1);
  }
}
