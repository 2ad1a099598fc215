import org.jspecify.annotations.NullMarked;

/** Test doubles for Ringcall. Only {@code RingcallExtension} needs JUnit. */
@NullMarked
module io.ringcall.testkit {
  requires transitive io.ringcall;
  requires reactor.test;
  requires static org.junit.jupiter.api;

  exports io.ringcall.testkit;
}
