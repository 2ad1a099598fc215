package io.ringcall.internal.replica;

/**
 * Rendezvous hashing: a key belongs to the replica that scores highest for it, so a replica that
 * comes or goes moves only its own keys. Callers of every version must agree on these numbers.
 */
public final class KeyHash {
  private static final long FNV_OFFSET_BASIS = 0xcbf29ce484222325L;
  private static final long FNV_PRIME = 0x100000001b3L;

  private KeyHash() {}

  /** The hash of a key, or of a replica's address. */
  public static long of(String text) {
    long hash = FNV_OFFSET_BASIS;
    for (int i = 0; i < text.length(); i++) {
      hash = (hash ^ text.charAt(i)) * FNV_PRIME;
    }
    return mix(hash);
  }

  public static long score(long keyHash, Replica<?> replica) {
    return mix(keyHash ^ replica.addressHash);
  }

  // SplitMix64's finalizer: FNV alone leaves addresses that differ in one digit too alike.
  private static long mix(long bits) {
    long mixed = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
    return mixed ^ (mixed >>> 31);
  }
}
