package io.ringcall.internal.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/**
 * The native dialect's frame, version 1. Little-endian. docs/protocol.md gives each type's fields.
 *
 * <pre>
 *  0  u8  MARK
 *  1  u24 frame length, header included
 *  4  u8  type
 *  5  u8  flags
 *  6  u16 metadata length
 *  8  u32 id            generation in the high half, slot or stream index in the low
 * 12  u32 code          a function id, a status, an offset or a byte count
 * 16  u64 extra         a request's time left and time sent, or a stream's demand
 * 24  body              payload, then metadata
 * </pre>
 */
public final class NativeFrame {
  public static final int HEADER_LENGTH = 24;

  /** The first byte of every frame, which begins no plain frame, TLS record or text. */
  public static final byte MARK = (byte) 0xCA;

  public static final int HELLO = 1;
  public static final int WELCOME = 2;
  public static final int REJECT = 3;
  public static final int PING = 4;
  public static final int GOODBYE = 5;
  public static final int REQUEST = 6;
  public static final int REPLY = 7;
  public static final int CANCEL = 8;
  public static final int ITEM = 9;
  public static final int CREDIT = 10;
  public static final int PIECE = 11;
  public static final int PROCEED = 12;
  public static final int END = 13;
  public static final int METADATA = 14;
  public static final int PACK = 15;
  public static final int WINDOW = 18;

  /** The code of a {@link #PROCEED} that asks for nothing: the message has arrived whole. */
  public static final int TAKEN = 1;

  /** Types from here up belong to a transport's own set-up, and never reach the dialect. */
  public static final int FIRST_TRANSPORT_TYPE = 0x80;

  /** The body is a u32 length, and that many bytes follow in {@link #PIECE} frames. */
  public static final int FLAG_LARGE = 1;

  /** The request's subscriber has already completed, so nobody could send it again. */
  public static final int FLAG_ONE_WAY = 2;

  /** The request's time left counts milliseconds, not microseconds. */
  public static final int FLAG_MILLIS = 4;

  /** Items follow the request. */
  public static final int FLAG_ITEMS = 8;

  /** The request opens a stream that has a deadline, so its extra is a {@link StreamOpening}. */
  public static final int FLAG_DEADLINE = 16;

  /** An argument of the request is null, so a count goes before the arguments and says which. */
  public static final int FLAG_NULL_ARGUMENT = 128;

  /** The large message takes its length from the upload window, and its pieces follow at once. */
  public static final int FLAG_PREPAID = 32;

  /** The longest payload that is sent without waiting for {@link #PROCEED}. */
  public static final int EAGER_LIMIT = 64 * 1024;

  public static final int MAX_METADATA_LENGTH = 8 * 1024;

  /** The most text that a failed reply carries. */
  public static final int MAX_TEXT_LENGTH = 4 * 1024;

  private static final int TYPE = 4;
  private static final int FLAGS = 5;
  private static final int ID = 8;
  private static final int CODE = 12;
  private static final int EXTRA = 16;

  private NativeFrame() {}

  /** Packs the header's second word, which {@link #putHeader} takes. */
  public static int kind(int type, int flags, int metadataLength) {
    return type | flags << 8 | metadataLength << 16;
  }

  public static void putHeader(
      ByteBuffer buffer, int at, int frameLength, int kind, int id, int code, long extra) {
    buffer.putLong(at, pair(frameLength << 8 | (MARK & 0xFF), kind));
    buffer.putLong(at + ID, pair(id, code));
    buffer.putLong(at + EXTRA, extra);
  }

  private static long pair(int first, int second) {
    return Integer.toUnsignedLong(first) | (long) second << Integer.SIZE;
  }

  /** A whole frame that turns a caller away, for a transport to send in place of its set-up. */
  public static ByteBuffer reject(int status, String text) {
    byte[] body = text.getBytes(StandardCharsets.UTF_8);
    ByteBuffer frame = ByteBuffer.allocate(HEADER_LENGTH + body.length);
    putHeader(frame.order(ByteOrder.LITTLE_ENDIAN), 0, frame.capacity(), REJECT, 0, status, 0);
    return frame.put(HEADER_LENGTH, body);
  }

  /**
   * The {@link #kind} of a frame that has at least a header's bytes. One read serves both checks
   * and all three fields.
   *
   * @throws WireException unless the frame has its mark, and says that it has this length
   */
  public static int checkedKind(ByteBuffer buffer, int at, int frameLength) {
    long start = frameLength < HEADER_LENGTH ? 0 : buffer.getLong(at);
    if ((byte) start != MARK || (int) start >>> 8 != frameLength) {
      throw new WireException("a frame of " + frameLength + " bytes has no valid native header");
    }
    return (int) (start >>> Integer.SIZE);
  }

  public static int typeOf(int kind) {
    return kind & 0xFF;
  }

  public static int flagsOf(int kind) {
    return kind >>> 8 & 0xFF;
  }

  public static int metadataLengthOf(int kind) {
    return kind >>> 16;
  }

  public static boolean isMarked(ByteBuffer buffer, int at) {
    return buffer.get(at) == MARK;
  }

  /** Needs only the frame's first four bytes. */
  public static int length(ByteBuffer buffer, int at) {
    return buffer.getInt(at) >>> 8;
  }

  public static int type(ByteBuffer buffer, int at) {
    return buffer.get(at + TYPE) & 0xFF;
  }

  public static int flags(ByteBuffer buffer, int at) {
    return buffer.get(at + FLAGS) & 0xFF;
  }

  public static int id(ByteBuffer buffer, int at) {
    return buffer.getInt(at + ID);
  }

  public static int code(ByteBuffer buffer, int at) {
    return buffer.getInt(at + CODE);
  }

  /** The {@link #id} in the low half and the {@link #code} in the high, for one read of both. */
  public static long idAndCode(ByteBuffer buffer, int at) {
    return buffer.getLong(at + ID);
  }

  public static long extra(ByteBuffer buffer, int at) {
    return buffer.getLong(at + EXTRA);
  }

  public static boolean isLarge(int kind) {
    return (flagsOf(kind) & FLAG_LARGE) != 0;
  }

  /** The length that a frame flagged {@link #FLAG_LARGE} announces. */
  public static long announcedLength(ByteBuffer buffer, int at, int bodyLength) {
    long length =
        bodyLength < Integer.BYTES ? 0 : Integer.toUnsignedLong(buffer.getInt(at + HEADER_LENGTH));
    if (length == 0) {
      throw new WireException("a large message does not give its length");
    }
    return length;
  }

  /** A count of items in a frame's extra word, where all that is too great means unbounded. */
  public static long demand(long extra) {
    return extra < 0 ? Long.MAX_VALUE : extra;
  }

  /** The slot or stream that an id stands for. */
  public static int index(int id) {
    return id & 0xFFFF;
  }

  /** The id for the next use of the same slot or stream. */
  public static int nextGeneration(int id) {
    return id + 0x10000;
  }
}
