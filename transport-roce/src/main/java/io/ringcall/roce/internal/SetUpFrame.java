package io.ringcall.roce.internal;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.QueuePair;
import io.ringcall.jni.internal.QueuePair.Route;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The frames with which {@code roce://} opens, version 1. They have the native header, with the
 * version as the id. Little-endian.
 *
 * <pre>
 * OFFER (caller), ACCEPT (service)     DECLINE (service), STAY (caller)
 * 12  u32 longest frame                12  u32 1 if the trouble may pass
 * 24  u32 queue pair                   24  the reason, UTF-8
 * 28  u32 key of the sender's ring
 * 32  u32 first packet number
 * 36  u32 MTU
 * 40  16 bytes GID, in network order
 * </pre>
 */
final class SetUpFrame {
  static final int VERSION = 1;

  static final int OFFER = NativeFrame.FIRST_TRANSPORT_TYPE;
  static final int ACCEPT = OFFER + 1;
  static final int DECLINE = OFFER + 2;
  static final int STAY = OFFER + 3;

  /** What any native end reads, however small its slots. */
  static final int MAX_LENGTH = 1024;

  private static final int PAIR = 24;
  private static final int KEY = 28;
  private static final int PSN = 32;
  private static final int MTU = 36;
  private static final int GID = 40;
  private static final int TERMS_LENGTH = 56;
  private static final int MAX_24_BITS = 0xFFFFFF;

  /** One end's half of a connection. */
  record Terms(int maxFrameLength, int pair, int key, int psn, int mtu, Gid gid) {
    /** A random first packet number keeps out strays from an earlier pair of the same number. */
    static Terms of(NativeLink link, LocalEnd end) {
      int psn = ThreadLocalRandom.current().nextInt(MAX_24_BITS);
      QueuePair pair = link.pair;
      return new Terms(
          link.maxFrameLength(), pair.number(), pair.remoteKey(), psn, end.mtu(), end.gid());
    }

    Route routeTo(Terms peer, LocalEnd end, Settings settings) {
      return end.route(
          settings, peer.gid, peer.pair, peer.key, Math.min(mtu, peer.mtu), peer.psn, psn);
    }
  }

  private SetUpFrame() {}

  static ByteBuffer terms(int type, Terms terms) {
    return frame(type, TERMS_LENGTH, terms.maxFrameLength)
        .putInt(PAIR, terms.pair)
        .putInt(KEY, terms.key)
        .putInt(PSN, terms.psn)
        .putInt(MTU, terms.mtu)
        .putLong(GID, Long.reverseBytes(terms.gid.high()))
        .putLong(GID + Long.BYTES, Long.reverseBytes(terms.gid.low()));
  }

  static ByteBuffer reason(int type, Throwable cause) {
    byte[] text = Log.describe(cause).getBytes(StandardCharsets.UTF_8);
    int length = Math.min(text.length, MAX_LENGTH - NativeFrame.HEADER_LENGTH);
    return frame(type, NativeFrame.HEADER_LENGTH + length, Failures.isLasting(cause) ? 0 : 1)
        .put(NativeFrame.HEADER_LENGTH, text, 0, length);
  }

  static void checkVersion(ByteBuffer buffer, int at) throws ProtocolException {
    int version = NativeFrame.id(buffer, at);
    if (version != VERSION) {
      throw new ProtocolException(
          "the roce:// set-up has version %d at one end and %d at the other"
              .formatted(version, VERSION));
    }
  }

  /** Later fields, which a newer peer may add, are skipped. */
  static Terms readTerms(ByteBuffer buffer, int at, int length) throws ProtocolException {
    if (length < TERMS_LENGTH) {
      throw new ProtocolException(
          "a roce:// set-up frame has %d bytes, and needs %d".formatted(length, TERMS_LENGTH));
    }
    Terms terms =
        new Terms(
            NativeFrame.code(buffer, at),
            buffer.getInt(at + PAIR),
            buffer.getInt(at + KEY),
            buffer.getInt(at + PSN),
            buffer.getInt(at + MTU),
            new Gid(
                Long.reverseBytes(buffer.getLong(at + GID)),
                Long.reverseBytes(buffer.getLong(at + GID + Long.BYTES))));
    boolean isMtu = Integer.bitCount(terms.mtu) == 1 && terms.mtu >= 256 && terms.mtu <= 4096;
    if (terms.maxFrameLength < Settings.MIN_NATIVE_SLOT_SIZE
        || ((terms.pair | terms.psn) & ~MAX_24_BITS) != 0
        || !isMtu) {
      throw new ProtocolException(
          "a roce:// set-up frame has a value out of range: longest frame %d, queue pair %d, packet number %d, MTU %d"
              .formatted(terms.maxFrameLength, terms.pair, terms.psn, terms.mtu));
    }
    return terms;
  }

  static String readReason(ByteBuffer buffer, int at, int length) {
    byte[] text = new byte[Math.min(length, MAX_LENGTH) - NativeFrame.HEADER_LENGTH];
    buffer.get(at + NativeFrame.HEADER_LENGTH, text);
    return new String(text, StandardCharsets.UTF_8).replaceAll("\\p{Cntrl}", " ");
  }

  static boolean mayPass(ByteBuffer buffer, int at) {
    return NativeFrame.code(buffer, at) != 0;
  }

  private static ByteBuffer frame(int type, int length, int code) {
    ByteBuffer frame = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    NativeFrame.putHeader(frame, 0, length, type, VERSION, code, 0);
    return frame;
  }
}
