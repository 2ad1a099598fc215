package io.ringcall.internal.loop;

import java.util.ArrayList;
import java.util.List;

/**
 * Alarms by deadline, then by the order in which they were set. Each knows its own index, so that
 * cancelling needs no search. Owned by the loop.
 */
final class AlarmHeap {
  private final List<Alarm> heap = new ArrayList<>();
  private long nextSequence;

  boolean isEmpty() {
    return heap.isEmpty();
  }

  Alarm earliest() {
    return heap.get(0);
  }

  void add(Alarm alarm) {
    alarm.sequence = nextSequence++;
    heap.add(alarm);
    siftUp(alarm, heap.size() - 1);
  }

  void remove(Alarm alarm) {
    int hole = alarm.heapIndex;
    alarm.heapIndex = Alarm.NOT_SET;
    Alarm last = heap.remove(heap.size() - 1);
    if (last != alarm) {
      siftDown(last, hole);
      siftUp(last, last.heapIndex);
    }
  }

  private void siftUp(Alarm alarm, int index) {
    while (index > 0) {
      int parent = (index - 1) / 2;
      if (!isBefore(alarm, heap.get(parent))) {
        break;
      }
      place(heap.get(parent), index);
      index = parent;
    }
    place(alarm, index);
  }

  private void siftDown(Alarm alarm, int index) {
    for (int child = 2 * index + 1; child < heap.size(); child = 2 * index + 1) {
      if (child + 1 < heap.size() && isBefore(heap.get(child + 1), heap.get(child))) {
        child++;
      }
      if (!isBefore(heap.get(child), alarm)) {
        break;
      }
      place(heap.get(child), index);
      index = child;
    }
    place(alarm, index);
  }

  private void place(Alarm alarm, int index) {
    heap.set(index, alarm);
    alarm.heapIndex = index;
  }

  private static boolean isBefore(Alarm a, Alarm b) {
    long difference = a.deadlineNanos - b.deadlineNanos;
    return difference < 0 || (difference == 0 && a.sequence < b.sequence);
  }
}
