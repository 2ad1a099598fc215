package io.ringcall.examples.decoder;

/**
 * The half of a rotated surface code that detects bit flips. Data qubits fill a square, numbered by
 * rows, and a check sits on every other corner between them, except along the left and right edges.
 * A chain of flips from left to right is a logical error.
 *
 * <p>A shot is {@code distance} rounds of noisy measurements, and a perfect one that stands for the
 * final readout of the data qubits.
 */
record SurfaceCode(int distance) {
  static final int NO_CHECK = -1;

  SurfaceCode {
    if (distance < 3 || distance % 2 == 0) {
      throw new IllegalArgumentException("the distance must be odd and at least 3: " + distance);
    }
  }

  int qubits() {
    return distance * distance;
  }

  int checks() {
    return (qubits() - 1) / 2;
  }

  int rounds() {
    return distance + 1;
  }

  /** The check on a qubit's left (side 0) or right (side 1), or {@link #NO_CHECK} at an edge. */
  int checkBeside(int qubit, int side) {
    int column = qubit % distance + side;
    if (column == 0 || column == distance) {
      return NO_CHECK;
    }
    // Of the two corners on that side, the check is where row + column is even.
    int row = qubit / distance + (qubit / distance + column) % 2;
    return (column - 1) * ((distance + 1) / 2) + row / 2;
  }

  /** The logical observable is the parity of the left column. */
  boolean isInObservable(int qubit) {
    return qubit % distance == 0;
  }
}
