package io.ringcall.examples.decoder;

/** Works out, from the measurements of a whole shot, which logical observables have flipped. */
interface Decoder {
  int measurements();

  int observables();

  boolean[] decode(boolean[] measurements);
}
