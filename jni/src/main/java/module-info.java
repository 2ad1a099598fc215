import org.jspecify.annotations.NullMarked;

/** A thin binding to libibverbs, for Ringcall's RoCE transport. It has no public API. */
@NullMarked
module io.ringcall.jni {
  requires static transitive org.jspecify;

  exports io.ringcall.jni.internal to
      io.ringcall.roce;
}
