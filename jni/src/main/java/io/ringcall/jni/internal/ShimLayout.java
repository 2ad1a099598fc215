package io.ringcall.jni.internal;

import java.lang.annotation.Native;

/**
 * The records that Java and C share, little-endian, and the numbers of libibverbs that cross.
 *
 * <pre>
 * work request                    completion
 *  0  u64 id                       0  u64 id
 *  8  u64 address                  8  u32 status; unless it is 0, what follows is 0
 * 16  u64 remote address          12  u32 length
 * 24  u32 length                  16  u32 immediate
 * 28  u32 local key               20  u32 1 for a write with an immediate
 * 32  u32 remote key
 * 36  u32 immediate
 * 40  u32 opcode and send flags
 * </pre>
 */
public final class ShimLayout {
  /** Raised with every change to this class, {@link Shim} or {@link ConnectionManager}. */
  @Native public static final int ABI = 2;

  @Native public static final int WORK_BYTES = 48;
  public static final int WORK_ADDRESS = 8;
  public static final int WORK_REMOTE_ADDRESS = 16;
  public static final int WORK_LENGTH = 24;
  public static final int WORK_LOCAL_KEY = 28;
  public static final int WORK_REMOTE_KEY = 32;
  public static final int WORK_IMMEDIATE = 36;
  public static final int WORK_FLAGS = 40;

  @Native public static final int OPCODE_MASK = 0xFF;
  public static final int WRITE = 0;
  public static final int WRITE_WITH_IMMEDIATE = 1;
  public static final int SEND = 2;
  public static final int READ = 4;

  @Native public static final int SEND_FLAGS_SHIFT = 8;
  public static final int SIGNALLED = 2 << SEND_FLAGS_SHIFT;
  public static final int INLINE = 8 << SEND_FLAGS_SHIFT;

  @Native public static final int COMPLETION_BYTES = 24;
  public static final int COMPLETION_STATUS = 8;
  public static final int COMPLETION_LENGTH = 12;
  public static final int COMPLETION_IMMEDIATE = 16;
  public static final int COMPLETION_IS_WRITE = 20;

  /** The most that one poll takes from each of the two queues. */
  @Native public static final int POLL_BATCH = 64;

  /** Set in a notification that comes from the send queue. */
  @Native public static final long SEND_QUEUE_BIT = 1;

  public static final int LOCAL_WRITE = 1;
  public static final int REMOTE_WRITE = 2;
  public static final int REMOTE_READ = 4;

  private ShimLayout() {}
}
