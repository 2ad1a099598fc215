package io.ringcall.internal.wire;

/**
 * What stands for a shared buffer among a request's arguments.
 *
 * @param loan names this loan in the connection's later frames
 * @param buffer names the whole buffer, the same in every call that lends a part of it
 */
public record BufferTicket(long loan, long buffer, int offset, int length, int flags) {
  /** No earlier loan of the same bytes is in the way, so the service need not ask first. */
  public static final int GRANTED = 1;

  /** The handler need not see the caller's bytes. */
  public static final int BLANK = 2;

  public boolean has(int flag) {
    return (flags & flag) != 0;
  }
}
