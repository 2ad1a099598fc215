package io.ringcall.cudaq;

import static io.ringcall.internal.wire.PlainFrame.HEADER_LENGTH;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceFunction;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Finds the queue for a request to one function, by its first argument. Any thread. */
final class WorkerRoutes {
  final DeviceFunction<byte[], byte[]> function;

  private final int slotSize;
  private final int keyBytes;
  private final long[] keys;
  private final WorkerQueue[] queues;
  private final @Nullable WorkerQueue otherKeys;

  private WorkerRoutes(String name, List<WorkerRunner> runners) {
    this.function = DeviceFunction.of(name, Codec.bytes(), Codec.bytes());
    this.slotSize = runners.get(0).slot.slotSize();
    this.keyBytes = keyBytesOf(runners);
    this.keys =
        runners.stream()
            .flatMapToLong(runner -> keyOf(runner).stream())
            .distinct()
            .sorted()
            .toArray();
    this.queues =
        Arrays.stream(keys)
            .mapToObj(key -> new WorkerQueue(takers(runners, OptionalLong.of(key))))
            .toArray(WorkerQueue[]::new);
    List<WorkerRunner> unkeyed = takers(runners, OptionalLong.empty());
    this.otherKeys = unkeyed.isEmpty() ? null : new WorkerQueue(unkeyed);
  }

  /** One for each function that the workers have. */
  static List<WorkerRoutes> of(List<WorkerRunner> runners) {
    Map<String, List<WorkerRunner>> byFunction = new LinkedHashMap<>();
    for (WorkerRunner runner : runners) {
      byFunction.computeIfAbsent(runner.function, name -> new ArrayList<>()).add(runner);
    }
    return byFunction.entrySet().stream()
        .map(entry -> new WorkerRoutes(entry.getKey(), entry.getValue()))
        .toList();
  }

  /** Throws what to tell the caller, if no worker could ever take the request. */
  WorkerQueue queueFor(byte[] arguments) {
    if (arguments.length > slotSize - HEADER_LENGTH) {
      throw new Refusal(
          Status.ARGUMENTS_TOO_LARGE,
          "the arguments take %d bytes, and a worker's slot holds %d (its pool's slot-size, less %d)"
              .formatted(arguments.length, slotSize - HEADER_LENGTH, HEADER_LENGTH));
    }
    boolean hasKey = keys.length > 0 && arguments.length >= keyBytes;
    int index = hasKey ? Arrays.binarySearch(keys, firstArgument(arguments)) : -1;
    WorkerQueue queue = index < 0 ? otherKeys : queues[index];
    if (queue == null) {
      throw DeviceCallException.badArguments(
          hasKey
              ? "no worker of %s has the key %d; the keys are %s"
                  .formatted(function, firstArgument(arguments), Arrays.toString(keys))
              : "the arguments take %d bytes, and the workers of %s are chosen by the first %d"
                  .formatted(arguments.length, function, keyBytes));
    }
    return queue;
  }

  private long firstArgument(byte[] arguments) {
    long value = 0;
    for (int i = keyBytes - 1; i >= 0; i--) {
      value = (value << Byte.SIZE) | Byte.toUnsignedLong(arguments[i]);
    }
    return signed(value);
  }

  /** A key may be given with or without a sign, as C has both. */
  private OptionalLong keyOf(WorkerRunner runner) {
    OptionalLong given = runner.worker.key();
    if (given.isEmpty()) {
      return given;
    }
    long key = given.getAsLong();
    if (signed(key) != key && key >>> (Byte.SIZE * keyBytes) != 0) {
      throw new IllegalArgumentException(
          "the key of %s is %d, which does not fit its keyBytes, %d"
              .formatted(runner, key, keyBytes));
    }
    return OptionalLong.of(signed(key));
  }

  private long signed(long key) {
    int spareBits = Long.SIZE - Byte.SIZE * keyBytes;
    return (key << spareBits) >> spareBits;
  }

  private List<WorkerRunner> takers(List<WorkerRunner> runners, OptionalLong key) {
    return runners.stream()
        .filter(runner -> keyOf(runner).isEmpty() || keyOf(runner).equals(key))
        .toList();
  }

  private static int keyBytesOf(List<WorkerRunner> runners) {
    List<Integer> sizes =
        runners.stream()
            .filter(runner -> runner.worker.key().isPresent())
            .map(runner -> runner.worker.keyBytes())
            .distinct()
            .toList();
    if (sizes.size() > 1 || !List.of(1, 2, 4, 8).containsAll(sizes)) {
      throw new IllegalArgumentException(
          "the workers of %s have the keyBytes %s, and must agree on one of 1, 2, 4 and 8"
              .formatted(runners.get(0).function, sizes));
    }
    return sizes.isEmpty() ? Long.BYTES : sizes.get(0);
  }
}
