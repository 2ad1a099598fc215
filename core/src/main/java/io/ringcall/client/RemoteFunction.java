package io.ringcall.client;

import io.ringcall.internal.payload.Origin;
import io.ringcall.internal.wire.Welcome;
import java.util.Optional;

/** A function that a service offers. */
public final class RemoteFunction {
  private final String name;
  private final String signature;
  private final String namedSignature;
  private final String interfaceName;

  RemoteFunction(Welcome.Entry entry) {
    this.name = entry.name();
    this.signature = entry.signature();
    this.namedSignature = entry.namedSignature();
    this.interfaceName = Origin.parse(entry.interfaces()).name();
  }

  /** Its name, with any prefix. */
  public String name() {
    return name;
  }

  /** Its structural signature, such as {@code (i32, i32) -> i32}. */
  public String signature() {
    return signature;
  }

  /**
   * Its signature with the names of parameters and components, and a {@code ?} where null may be,
   * such as {@code (id: i64) -> User{name: string?}}. A service of Ringcall 0.1 gives no names.
   */
  public String namedSignature() {
    return namedSignature;
  }

  /** The simple name of the interface that it was served from, if the service says. */
  public Optional<String> interfaceName() {
    return Optional.of(interfaceName).filter(known -> !known.isEmpty());
  }

  @Override
  public String toString() {
    return name + signature;
  }
}
