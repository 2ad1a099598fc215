package io.ringcall.roce.internal;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.jni.internal.Connector.Invitation;
import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.PeerPath;
import io.ringcall.jni.internal.Port.Subnet;
import io.ringcall.jni.internal.QueuePair;
import io.ringcall.jni.internal.VerbsException;
import io.ringcall.jni.internal.VerbsException.Problem;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The frames with which {@code roce://} and {@code rdma://} open, version 1. They have the native
 * header, with the version as the id. Little-endian.
 *
 * <pre>
 * OFFER (caller), ACCEPT (service)     DECLINE (service), STAY (caller)
 * 12  u32 longest frame                12  u32 1 if the trouble may pass
 * 24  u32 queue pair                   24  the reason, UTF-8
 * 28  u32 key of the sender's ring
 * 32  u32 first packet number
 * 36  u32 MTU
 * 40  16 bytes GID, in network order
 *
 * Only on InfiniBand and iWARP:
 * 56  u32 fabric: 1 InfiniBand, 2 iWARP
 * 60  u16 LID                          InfiniBand
 * 62  u16 P_Key
 * 64  u32 1 if packets need a global header
 * 68  u32 the service's rdma_cm port   iWARP
 * 72  u64 the token that it expects
 * 80  u64 address of the sender's ring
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
  private static final int FABRIC = 56;
  private static final int LID = 60;
  private static final int PARTITION_KEY = 62;
  private static final int GLOBAL = 64;
  private static final int PORT = 68;
  private static final int TOKEN = 72;
  private static final int RING_ADDRESS = 80;
  private static final int EXTENDED_LENGTH = 88;
  private static final int MAX_PORT = 0xFFFF;
  private static final int MAX_24_BITS = 0xFFFFFF;

  private static final List<Fabric> FABRICS = List.of(Fabric.ROCE, Fabric.INFINIBAND, Fabric.IWARP);

  static final Invitation NO_INVITATION = new Invitation(0, 0);

  /** What a fabric other than RoCE needs as well. */
  record Extension(
      Fabric fabric,
      int lid,
      int partitionKey,
      boolean global,
      Invitation invitation,
      long ringAddress) {
    static final Extension NONE = new Extension(Fabric.ROCE, 0, 0, true, NO_INVITATION, 0);
  }

  /** One end's half of a connection. */
  record PairTerms(
      int maxFrameLength, int pair, int key, int psn, int mtu, Gid gid, Extension extension) {
    /** On RoCE. */
    PairTerms(int maxFrameLength, int pair, int key, int psn, int mtu, Gid gid) {
      this(maxFrameLength, pair, key, psn, mtu, gid, Extension.NONE);
    }

    /** A random first packet number keeps out strays from an earlier pair of the same number. */
    static PairTerms of(NativeLink link, LocalEnd end, Invitation invitation) {
      int psn = ThreadLocalRandom.current().nextInt(MAX_24_BITS);
      QueuePair pair = link.pair;
      Subnet subnet = end.port().subnet();
      Extension extension =
          end.fabric() == Fabric.ROCE
              ? Extension.NONE
              : new Extension(
                  end.fabric(),
                  subnet.lid(),
                  end.partitionKey(),
                  subnet.needsGlobalHeader(),
                  invitation,
                  pair.inboundAddress());
      return new PairTerms(
          link.maxFrameLength(),
          pair.number(),
          pair.remoteKey(),
          psn,
          end.mtu(),
          end.gid(),
          extension);
    }

    /** Refuses the peer whose terms these are, if its packets would only vanish. */
    void checkReachableFrom(LocalEnd end) throws VerbsException {
      int ours = end.partitionKey();
      int theirs = extension.partitionKey;
      String obstacle;
      if (extension.fabric != end.fabric()) {
        obstacle =
            "is on %s, and the peer on %s; choose another port with option ib-device"
                .formatted(end.fabric(), extension.fabric);
      } else if (end.fabric() != Fabric.INFINIBAND) {
        return;
      } else if (gid.high() != end.gid().high()) {
        obstacle =
            "is in the subnet %016x, and the peer in %016x; Ringcall does not cross InfiniBand routers"
                .formatted(end.gid().high(), gid.high());
      } else if (((ours ^ theirs) & ~Subnet.FULL_MEMBER) != 0
          || ((ours | theirs) & Subnet.FULL_MEMBER) == 0) {
        obstacle =
            "has the P_Key 0x%04x, and the peer 0x%04x; with option pkey, name one partition at both ends, of which either is a full member"
                .formatted(ours, theirs);
      } else {
        return;
      }
      throw new VerbsException(Problem.UNSUPPORTED, end.port().name() + " " + obstacle);
    }

    PeerPath routeTo(PairTerms peer, LocalEnd end, Settings settings) {
      boolean global = extension.global || peer.extension.global;
      PeerPath.RemotePair target =
          new PeerPath.RemotePair(
              peer.gid, peer.extension.lid, global, peer.pair, peer.key, peer.psn);
      return end.route(settings, target, Math.min(mtu, peer.mtu), psn);
    }
  }

  private SetUpFrame() {}

  static ByteBuffer terms(int type, PairTerms terms) {
    Extension extension = terms.extension;
    boolean extended = extension.fabric != Fabric.ROCE;
    ByteBuffer frame =
        frame(type, extended ? EXTENDED_LENGTH : TERMS_LENGTH, terms.maxFrameLength)
            .putInt(PAIR, terms.pair)
            .putInt(KEY, terms.key)
            .putInt(PSN, terms.psn)
            .putInt(MTU, terms.mtu)
            .putLong(GID, Long.reverseBytes(terms.gid.high()))
            .putLong(GID + Long.BYTES, Long.reverseBytes(terms.gid.low()));
    if (extended) {
      frame
          .putInt(FABRIC, FABRICS.indexOf(extension.fabric))
          .putChar(LID, (char) extension.lid)
          .putChar(PARTITION_KEY, (char) extension.partitionKey)
          .putInt(GLOBAL, extension.global ? 1 : 0)
          .putInt(PORT, extension.invitation.port())
          .putLong(TOKEN, extension.invitation.token())
          .putLong(RING_ADDRESS, extension.ringAddress);
    }
    return frame;
  }

  static ByteBuffer reason(int type, Throwable cause) {
    byte[] text = Log.describe(cause).getBytes(StandardCharsets.UTF_8);
    int length = Math.min(text.length, MAX_LENGTH - NativeFrame.HEADER_LENGTH);
    return frame(type, NativeFrame.HEADER_LENGTH + length, RdmaFailures.isLasting(cause) ? 0 : 1)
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
  static PairTerms readTerms(ByteBuffer buffer, int at, int length) throws ProtocolException {
    if (length < TERMS_LENGTH) {
      throw new ProtocolException(
          "a roce:// set-up frame has %d bytes, and needs %d".formatted(length, TERMS_LENGTH));
    }
    PairTerms terms =
        new PairTerms(
            NativeFrame.code(buffer, at),
            buffer.getInt(at + PAIR),
            buffer.getInt(at + KEY),
            buffer.getInt(at + PSN),
            buffer.getInt(at + MTU),
            new Gid(
                Long.reverseBytes(buffer.getLong(at + GID)),
                Long.reverseBytes(buffer.getLong(at + GID + Long.BYTES))),
            length < EXTENDED_LENGTH ? Extension.NONE : readExtension(buffer, at));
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

  private static Extension readExtension(ByteBuffer buffer, int at) throws ProtocolException {
    int fabric = buffer.getInt(at + FABRIC);
    if (fabric == 0) {
      return Extension.NONE;
    }
    int port = buffer.getInt(at + PORT);
    if (fabric < 0 || fabric >= FABRICS.size() || (port & ~MAX_PORT) != 0) {
      throw new ProtocolException(
          "an rdma:// set-up frame has a value out of range: fabric %d, port %d"
              .formatted(fabric, port));
    }
    return new Extension(
        FABRICS.get(fabric),
        buffer.getChar(at + LID),
        buffer.getChar(at + PARTITION_KEY),
        buffer.getInt(at + GLOBAL) != 0,
        new Invitation(port, buffer.getLong(at + TOKEN)),
        buffer.getLong(at + RING_ADDRESS));
  }

  private static ByteBuffer frame(int type, int length, int code) {
    ByteBuffer frame = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    NativeFrame.putHeader(frame, 0, length, type, VERSION, code, 0);
    return frame;
  }
}
