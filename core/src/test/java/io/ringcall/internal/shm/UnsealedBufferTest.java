package io.ringcall.internal.shm;

import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.SharedBuffer;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Store;
import io.ringcall.server.Server;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Without ringcall-jni, a buffer's own user can reach its file through a descriptor. */
@EnabledOnOs(OS.LINUX)
class UnsealedBufferTest {
  private static final int SIZE = 1 << 16;

  @TempDir Path folder;

  @Test
  void aFileThatWasTruncatedReachesNoMoreHandlersAndFailsOnlyItsOwnCalls() throws IOException {
    String address = "shm://s?dir=" + folder;
    try (Server server = Server.bind(address, new Store().service()).block(Ends.PATIENCE);
        Device device = Device.at(address);
        SharedBuffer lentBefore = device.allocate(SIZE);
        SharedBuffer neverLent = device.allocate(SIZE)) {
      Store.Api api = device.proxy(Store.Api.class);
      assertThat(api.fill(lentBefore, (byte) 1, SIZE).block(Ends.PATIENCE)).isEqualTo(SIZE);

      truncateBuffers();

      for (SharedBuffer buffer : new SharedBuffer[] {lentBefore, neverLent}) {
        assertThatThrownBy(() -> api.sum(buffer).block(Ends.PATIENCE))
            .hasMessageContaining("truncated")
            .isInstanceOfSatisfying(
                DeviceCallException.class,
                error -> assertThat(error.reason()).isEqualTo(Reason.BAD_ARGUMENTS));
      }
      try (SharedBuffer fresh = device.allocate(SIZE)) {
        assertThat(api.fill(fresh, (byte) 1, SIZE).block(Ends.PATIENCE)).isEqualTo(SIZE);
      }
    }
  }

  private void truncateBuffers() throws IOException {
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      for (Path descriptor : descriptors.filter(this::isBuffer).toList()) {
        try (FileChannel file = FileChannel.open(descriptor, WRITE)) {
          file.truncate(0);
        }
      }
    }
  }

  private boolean isBuffer(Path descriptor) {
    try {
      Path target = Files.readSymbolicLink(descriptor);
      return target.startsWith(folder) && target.toString().contains(".ringcall-buffer");
    } catch (IOException closed) {
      return false;
    }
  }
}
