package io.ringcall.internal.wire;

import java.nio.ByteBuffer;

/**
 * What a caller asks for in its HELLO, and what the service grants in its WELCOME.
 *
 * <pre>
 *  0  u16 oldest version     16  u32 max-streams
 *  2  u16 newest version     20  u32 max-message
 *  4  u32 features           24  u32 the sender's liveness, in milliseconds
 *  8  u32 slots              28  u32 each stream's window, in bytes
 * 12  u32 slot-size
 * </pre>
 *
 * @param features one bit for each {@link Feature}
 */
public record Terms(
    int oldestVersion,
    int newestVersion,
    int features,
    int slots,
    int slotSize,
    int maxStreams,
    int maxMessage,
    int livenessMillis,
    int streamWindow) {

  public static final int VERSION = 1;
  public static final int LENGTH = 32;
  public static final int MIN_SLOT_SIZE = 64;

  private static final int MIN_LIVENESS_MILLIS = 10;
  private static final int STREAM_WINDOW = 256 * 1024;

  /** The terms of this version of Ringcall. */
  public static Terms of(int slots, int slotSize, int maxStreams, int maxMessage, long livenessMs) {
    int liveness = (int) Math.min(livenessMs, Integer.MAX_VALUE);
    return new Terms(
        VERSION,
        VERSION,
        Feature.ALL,
        slots,
        slotSize,
        maxStreams,
        maxMessage,
        liveness,
        STREAM_WINDOW);
  }

  /** Reads terms, and refuses those of another version or that could never work. */
  public static Terms read(ByteBuffer body) {
    Body.require(body, 2 * Short.BYTES, "the handshake's version");
    int oldest = Short.toUnsignedInt(body.getShort());
    int newest = Short.toUnsignedInt(body.getShort());
    if (oldest > VERSION || newest < VERSION) {
      throw new WireException(
          "no common version of the native dialect: one end speaks %d to %d, the other %d"
              .formatted(oldest, newest, VERSION));
    }
    Body.require(body, LENGTH - 2 * Short.BYTES, "the handshake");
    return new Terms(
        oldest,
        newest,
        body.getInt(),
        atLeast(body, 1, "slots"),
        atLeast(body, MIN_SLOT_SIZE, "slot-size"),
        atLeast(body, 0, "max-streams"),
        atLeast(body, 0, "max-message"),
        atLeast(body, MIN_LIVENESS_MILLIS, "liveness"),
        atLeast(body, 1, "the stream window"));
  }

  public byte[] toBytes() {
    byte[] bytes = new byte[LENGTH];
    write(Body.wrap(bytes));
    return bytes;
  }

  void write(ByteBuffer body) {
    body.putShort((short) oldestVersion).putShort((short) newestVersion).putInt(features);
    body.putInt(slots).putInt(slotSize).putInt(maxStreams).putInt(maxMessage);
    body.putInt(livenessMillis).putInt(streamWindow);
  }

  /** The lower of each of the two ends' values, with this end's liveness. */
  public Terms meet(Terms other) {
    return new Terms(
        VERSION,
        VERSION,
        features & other.features,
        Math.min(slots, other.slots),
        Math.min(slotSize, other.slotSize),
        Math.min(maxStreams, other.maxStreams),
        Math.min(maxMessage, other.maxMessage),
        livenessMillis,
        Math.min(streamWindow, other.streamWindow));
  }

  public boolean has(Feature feature) {
    return (features & feature.mask) != 0;
  }

  /** Finishes the sentence "the result takes N bytes, and ...". */
  public String describeMaxMessage() {
    return "the limit is " + maxMessage + " (max-message, the lower of the two ends')";
  }

  public Terms withSlots(int fewer) {
    return new Terms(
        oldestVersion,
        newestVersion,
        features,
        fewer,
        slotSize,
        maxStreams,
        maxMessage,
        livenessMillis,
        streamWindow);
  }

  private static int atLeast(ByteBuffer body, int min, String name) {
    int value = body.getInt();
    if (value < min) {
      throw new WireException(
          "the handshake gives %s as %s, outside %d to %d"
              .formatted(name, Integer.toUnsignedString(value), min, Integer.MAX_VALUE));
    }
    return value;
  }
}
