package io.ringcall.cudaq;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The calls that the same workers may take: those of one function and key. Each has a queue, so
 * that a stalled key holds up no other. Owned by the pool's loop.
 */
final class WorkerLane {
  final Queue<WorkerCall> waiting = new ArrayDeque<>();

  private final WorkerSeat[] seats;

  WorkerLane(List<WorkerSeat> seats) {
    this.seats = seats.toArray(WorkerSeat[]::new);
    seats.forEach(seat -> seat.lanes.add(this));
  }

  @Nullable WorkerSeat firstIdle() {
    for (WorkerSeat seat : seats) {
      if (!seat.isBusy()) {
        return seat;
      }
    }
    return null;
  }
}
