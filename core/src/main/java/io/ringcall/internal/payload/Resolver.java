package io.ringcall.internal.payload;

import java.util.HashMap;
import java.util.Map;

/**
 * Matches a caller's layouts with a service's shapes, for values that travel in one direction. The
 * caller then writes and reads the service's bytes, so a service needs no version but its own.
 */
final class Resolver {
  private record Pair(Layout ours, Shape theirs) {}

  private final boolean sending;
  private final LayoutMemo<Pair> resolved = new LayoutMemo<>();
  private final Map<Pair, MismatchException> failed = new HashMap<>();
  private int depth;

  private Resolver(boolean sending) {
    this.sending = sending;
  }

  static Resolver sending() {
    return new Resolver(true);
  }

  static Resolver receiving() {
    return new Resolver(false);
  }

  boolean isSending() {
    return sending;
  }

  /** Null gets through only where both ends allow it. */
  Part resolve(Part ours, Shape theirs) {
    try {
      boolean nullable = ours.nullable() && (!sending || theirs instanceof Shape.OrNull);
      return new Part(
          ours.place(), resolve(ours.layout(), theirs.bare()), nullable, ours.trailing());
    } catch (MismatchException e) {
      throw e.within(ours.place());
    }
  }

  boolean agrees(Part ours, Shape theirs) {
    try {
      resolve(ours, theirs);
      return true;
    } catch (MismatchException e) {
      return false;
    }
  }

  Layout resolve(Layout ours, Shape theirs) {
    Pair pair = new Pair(ours, theirs);
    Layout layout = resolved.find(pair);
    if (layout != null) {
      return layout;
    }
    if (failed.containsKey(pair)) {
      throw failed.get(pair);
    }
    int mark = resolved.mark();
    try {
      if (++depth > 2 * Shape.MAX_DEPTH) {
        throw new MismatchException("the two versions are nested too deeply to compare");
      }
      layout = ours.resolve(theirs, this);
      resolved.put(pair, layout);
      return layout;
    } catch (MismatchException e) {
      resolved.rollBack(mark);
      failed.put(pair, e);
      throw e;
    } finally {
      depth--;
    }
  }

  /** Stands for the pair while its parts are being resolved. */
  void assume(Layout ours, Shape theirs, Layout unfinished) {
    resolved.put(new Pair(ours, theirs), unfinished);
  }
}
