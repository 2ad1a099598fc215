import org.jspecify.annotations.NullMarked;

/** Micrometer meters and observations for devices and servers. */
@NullMarked
module io.ringcall.micrometer {
  requires transitive io.ringcall;
  requires transitive micrometer.core;
  requires transitive micrometer.observation;
  requires transitive micrometer.commons;
  requires context.propagation;

  exports io.ringcall.micrometer;
}
