package io.ringcall.internal.caller;

import io.ringcall.internal.replica.ReplicaConnection;

/** Lets a test in another package start a plain connection near the end of its ids. */
public final class PlainIds {
  private PlainIds() {}

  public static void continueAfter(ReplicaConnection connection, int id) {
    ((PlainConnection) connection).continueAfter(id);
  }
}
