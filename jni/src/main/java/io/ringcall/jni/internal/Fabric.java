package io.ringcall.jni.internal;

/** The kind of network behind a port. */
public enum Fabric {
  ROCE("RoCE"),
  INFINIBAND("InfiniBand"),
  IWARP("iWARP"),
  /** Such as EFA or usNIC, which have no connected queue pairs. */
  OTHER("a vendor's own fabric");

  private final String text;

  Fabric(String text) {
    this.text = text;
  }

  @Override
  public String toString() {
    return text;
  }
}
