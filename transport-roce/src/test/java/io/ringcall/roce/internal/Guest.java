package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** The Soft-RoCE guest of bin/test-roce, in which callers use rxe0 and services rxe1. */
final class Guest {
  static final String CALLER_IP = "192.0.2.1";
  static final String SERVICE_IP = "192.0.2.2";

  private Guest() {}

  /** Further options each begin with an ampersand. */
  static String service(String scheme, String options) {
    return scheme + "://127.0.0.1:0?ib-device=rxe1&handshake-timeout=1m" + options;
  }

  static String caller(Object address, String options) {
    String delay = options.contains("first-call-delay") ? "" : "&first-call-delay=0s";
    return address + "?ib-device=rxe0&handshake-timeout=1m" + delay + options;
  }

  /** Changes the guest's network, and refuses to touch any other machine's. */
  static String run(String command) throws Exception {
    assertThat(Files.readString(Path.of("/proc/sys/kernel/hostname"))).isEqualTo("softroce\n");
    Process process = new ProcessBuilder(command.split(" ")).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as("%s: %s", command, output).isZero();
    return output;
  }
}
