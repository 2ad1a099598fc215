package io.ringcall.system.faults;

import io.netty.util.internal.PlatformDependent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * What a JVM holds after a collection. Needs Linux.
 *
 * @param mappings those that are shared, as rings are; private ones come and go with the C heap
 */
public record Usage(long heapKib, long directKib, long descriptors, long mappings, long threads) {
  public static Usage measure() {
    // The end of the second collection shows that all which the first found has been unmapped.
    collect();
    collect();
    // What is in use now would count the allocation buffers that threads have taken since.
    long heap =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getCollectionUsage() != null)
            .mapToLong(pool -> pool.getCollectionUsage().getUsed())
            .sum();
    long direct =
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .filter(pool -> pool.getName().equals("direct"))
            .mapToLong(BufferPoolMXBean::getMemoryUsed)
            .sum();
    // The JDK does not know of the memory that Netty counts itself.
    direct += Math.max(0, PlatformDependent.usedDirectMemory());
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"));
        Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
      return new Usage(
          heap >> 10,
          direct >> 10,
          descriptors.count(),
          mappings.filter(line -> line.contains(" rw-s ")).count(),
          ManagementFactory.getThreadMXBean().getThreadCount());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns once the JVM has begun to free what the collection found. */
  private static void collect() {
    ReferenceQueue<Object> queue = new ReferenceQueue<>();
    Reference<Object> marker = new PhantomReference<>(new Object(), queue);
    System.gc();
    try {
      queue.remove();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    } finally {
      Reference.reachabilityFence(marker);
    }
  }

  static Usage parse(String line) {
    long[] figures = Arrays.stream(line.split(" ", -1)).mapToLong(Long::parseLong).toArray();
    return new Usage(figures[0], figures[1], figures[2], figures[3], figures[4]);
  }

  String format() {
    return heapKib + " " + directKib + " " + descriptors + " " + mappings + " " + threads;
  }
}
