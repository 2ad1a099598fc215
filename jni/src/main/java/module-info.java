import org.jspecify.annotations.NullMarked;

/**
 * Ringcall's native code: a thin binding to libibverbs, and the seals of shared buffers. It has no
 * public API.
 */
@NullMarked
module io.ringcall.jni {
  requires io.ringcall;
  requires static transitive org.jspecify;

  exports io.ringcall.jni.internal to
      io.ringcall.roce;

  provides io.ringcall.internal.link.SealedFiles with
      io.ringcall.jni.internal.seal.MemoryFiles;
}
