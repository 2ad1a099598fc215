package io.ringcall.client;

/** A function that a service offers. */
public final class RemoteFunction {
  private final String name;
  private final String signature;

  RemoteFunction(String name, String signature) {
    this.name = name;
    this.signature = signature;
  }

  /** Its name, with any prefix. */
  public String name() {
    return name;
  }

  /** Its structural signature, such as {@code (i32, i32) -> i32}. */
  public String signature() {
    return signature;
  }

  @Override
  public String toString() {
    return name + signature;
  }
}
