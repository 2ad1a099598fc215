package io.ringcall.system.faults;

import java.util.List;
import java.util.Locale;

/**
 * Each way to carry calls. The guest of bin/test-roce takes those on RDMA, and the host the rest.
 */
public enum Carrier {
  TCP,
  PLAIN_TCP,
  TLS,
  SHM,
  LOCAL,
  UDP,
  ROCE,
  IWARP;

  /** The tag of a test that runs in the guest as well as on the host. */
  public static final String RDMA_TOO = "rdma-too";

  /**
   * As {@link #RDMA_TOO}, but it starts so many JVMs that the guest runs it only when it is named.
   */
  public static final String RDMA_IF_NAMED = "rdma-if-named";

  static final String GUEST_PROPERTY = "ringcall.guest";
  static final boolean IN_GUEST = Boolean.getBoolean(GUEST_PROPERTY);

  public static List<Carrier> available() {
    return rdmaOr(TCP, PLAIN_TCP, TLS, SHM, LOCAL, UDP);
  }

  /** Those that reach another process. */
  public static List<Carrier> betweenProcesses() {
    return rdmaOr(TCP, PLAIN_TCP, TLS, SHM, UDP);
  }

  static List<Carrier> rdmaOr(Carrier... onHost) {
    return IN_GUEST ? List.of(ROCE, IWARP) : List.of(onHost);
  }

  public boolean isNative() {
    return this != PLAIN_TCP && this != UDP;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
