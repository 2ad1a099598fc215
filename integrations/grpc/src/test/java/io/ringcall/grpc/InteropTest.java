package io.ringcall.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.ManagedChannel;
import io.ringcall.tcp.internal.Certificates;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

class InteropTest {
  @TempDir static Path folder;

  @Test
  void runsOnTheVersionThatTheBuildMeans() {
    assertThat(ManagedChannel.class.getPackage().getImplementationVersion())
        .isEqualTo(System.getProperty("grpc.expected", "1.76.0"));
  }

  @TestFactory
  @Tag("rehearsal")
  Stream<DynamicTest> tcp() {
    return InteropSuite.at("tcp://127.0.0.1:0", "");
  }

  @TestFactory
  Stream<DynamicTest> tls() throws Exception {
    Certificates authority = new Certificates(folder);
    return InteropSuite.at(
        "tls://127.0.0.1:0?" + authority.issue("service").options(),
        "?tls-trust=" + authority.trust());
  }

  @TestFactory
  Stream<DynamicTest> shm() {
    return InteropSuite.at("shm://interop-" + ProcessHandle.current().pid(), "");
  }

  /** The addresses are the guest's two Soft-RoCE devices. */
  @TestFactory
  @Tag("softroce")
  Stream<DynamicTest> roce() {
    return InteropSuite.at("roce://192.0.2.2:0", "?local-ip=192.0.2.1");
  }
}
