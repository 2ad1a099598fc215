package io.ringcall.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FreeMemoryTest {
  @TempDir Path root;

  @Test
  void aSystemThatSaysNothingSetsNoLimit() {
    assertThat(FreeMemory.bytes(root)).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void aContainerWithNoLimitHasWhatTheMachineCanGive() throws IOException {
    write("proc/meminfo", "MemFree:     1 kB\nMemAvailable:     2048 kB\n");
    write("sys/fs/cgroup/memory.max", "max\n");
    write("sys/fs/cgroup/memory.stat", "anon 100\nshmem 20\n");

    assertThat(FreeMemory.bytes(root)).isEqualTo(2 << 20);
  }

  @Test
  void aContainersCacheCountsAsFree() throws IOException {
    write("proc/meminfo", "MemAvailable:     2048 kB\n");
    write("sys/fs/cgroup/memory.max", "1000\n");
    write("sys/fs/cgroup/memory.stat", "anon_thp 7\nanon 100\nfile 800\nshmem 20\n");

    assertThat(FreeMemory.bytes(root)).isEqualTo(880);
  }

  @Test
  void theOlderControlGroupsCountToo() throws IOException {
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n");
    write("sys/fs/cgroup/memory/memory.stat", "rss 1\ntotal_rss 100\ntotal_shmem 20\n");

    assertThat(FreeMemory.bytes(root)).isEqualTo(880);
  }

  private void write(String file, String text) throws IOException {
    Path path = root.resolve(file);
    Files.createDirectories(path.getParent());
    Files.writeString(path, text);
  }
}
