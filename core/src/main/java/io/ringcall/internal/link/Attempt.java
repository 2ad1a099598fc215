package io.ringcall.internal.link;

/** A connection being set up. Owned by the loop. */
public interface Attempt {
  /** What it is doing now, to finish the sentence "timed out while ...". */
  String step();

  /** Gives up and frees everything. The dialer hears nothing more. Harmless after the outcome. */
  void cancel();
}
