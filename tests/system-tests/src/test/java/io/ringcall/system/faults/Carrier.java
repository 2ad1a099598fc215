package io.ringcall.system.faults;

import java.util.List;
import java.util.Locale;

/** Each way to carry calls that needs no RDMA. */
public enum Carrier {
  TCP,
  PLAIN_TCP,
  TLS,
  SHM,
  LOCAL,
  UDP;

  /** Those that reach another process. */
  public static List<Carrier> betweenProcesses() {
    return List.of(TCP, PLAIN_TCP, TLS, SHM, UDP);
  }

  public boolean isNative() {
    return this != PLAIN_TCP && this != UDP;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
