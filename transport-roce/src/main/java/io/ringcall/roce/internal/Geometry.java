package io.ringcall.roce.internal;

import io.ringcall.Dialect;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.wire.PlainFrame;
import java.net.Inet4Address;
import java.net.InetAddress;

/** The ring of {@code cpu-roce://}, which both ends must be given alike. */
record Geometry(int slots, int slotSize) {
  /** The immediate's low bits are the slot. An FPGA puts its packet number above them. */
  static final int SLOT_BITS = 12;

  static final int MAX_SLOTS = 1 << SLOT_BITS;

  private static final int MAX_RING_BYTES = 1 << 30;
  private static final int FPGA_ALIGNMENT = 128;

  /**
   * Reads the options.
   *
   * @throws IllegalArgumentException naming one that CUDA-Q's wire cannot work with
   */
  static Geometry of(Settings settings) {
    int slots = settings.slots(Dialect.PLAIN);
    int slotSize = settings.slotSize(Dialect.PLAIN);
    require(
        Integer.bitCount(slots) == 1 && slots <= MAX_SLOTS,
        "option slots cannot be %d on cpu-roce://: it takes a power of two from 1 to %d"
            .formatted(slots, MAX_SLOTS));
    require(
        (long) slots * slotSize <= MAX_RING_BYTES,
        "options slots=%d and slot-size=%d make a ring larger than the limit of %d bytes"
            .formatted(slots, slotSize, MAX_RING_BYTES));
    requireIpv4(settings, RoceOptions.LOCAL_IP);
    if (settings.isServer() && settings.find(RoceOptions.PEER_IP).isPresent()) {
      requireIpv4(settings, RoceOptions.PEER_IP);
      require(
          slotSize % FPGA_ALIGNMENT == 0,
          "option slot-size cannot be %d with peer-ip: an FPGA takes a multiple of %d"
              .formatted(slotSize, FPGA_ALIGNMENT));
      int frameSize = settings.get(RoceOptions.FRAME_SIZE);
      require(
          frameSize == 0 || (frameSize >= PlainFrame.HEADER_LENGTH && frameSize <= slotSize),
          "option frame-size cannot be %d: it takes 0, or %d to %d (slot-size)"
              .formatted(frameSize, PlainFrame.HEADER_LENGTH, slotSize));
    }
    return new Geometry(slots, slotSize);
  }

  int ringBytes() {
    return slots * slotSize;
  }

  /** Whether a completion describes a request that lies within its slot. */
  boolean holds(boolean isWrite, int slot, int length) {
    return isWrite && slot < slots && length >= 0 && length <= slotSize;
  }

  String describeMisfit(boolean isWrite, int slot, int length) {
    return isWrite
        ? "a request of %d bytes for slot %d does not fit slots=%d, slot-size=%d, which must be the same at both ends"
            .formatted(length, slot, slots, slotSize)
        : "a request came as a SEND, not as a WRITE with an immediate";
  }

  private static void requireIpv4(Settings settings, Option<InetAddress> option) {
    settings
        .find(option)
        .ifPresent(
            ip ->
                require(
                    ip instanceof Inet4Address,
                    "option %s cannot be %s on cpu-roce://: it takes an IPv4 address"
                        .formatted(option, ip.getHostAddress())));
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
