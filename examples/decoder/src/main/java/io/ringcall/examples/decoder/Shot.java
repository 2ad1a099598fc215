package io.ringcall.examples.decoder;

import java.util.function.BooleanSupplier;

/** Simulates one shot of a logical qubit in memory, a round at a time. */
final class Shot {
  private final SurfaceCode code;
  private final BooleanSupplier faults;
  private final boolean[] parities;
  private boolean observableFlipped;
  private int round;

  /** {@code faults} is asked once for each place in which a fault can happen. */
  Shot(SurfaceCode code, BooleanSupplier faults) {
    this.code = code;
    this.faults = faults;
    this.parities = new boolean[code.checks()];
  }

  /** Flips some qubits, then measures every check: some wrongly, except in the last round. */
  boolean[] nextRound() {
    for (int qubit = 0; qubit < code.qubits(); qubit++) {
      if (faults.getAsBoolean()) {
        flip(qubit);
      }
    }
    boolean[] measured = parities.clone();
    if (++round < code.rounds()) {
      for (int check = 0; check < measured.length; check++) {
        measured[check] ^= faults.getAsBoolean();
      }
    }
    return measured;
  }

  /** The truth, which the decoder must guess. */
  boolean observableFlipped() {
    return observableFlipped;
  }

  private void flip(int qubit) {
    observableFlipped ^= code.isInObservable(qubit);
    for (int side = 0; side < 2; side++) {
      int check = code.checkBeside(qubit, side);
      if (check != SurfaceCode.NO_CHECK) {
        parities[check] ^= true;
      }
    }
  }
}
