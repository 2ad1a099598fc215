package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The guest of bin/test-roce, in which callers use rxe0 and services rxe1. On {@code rdma://} they
 * use siw0 and siw1.
 */
final class Guest {
  static final String CALLER_IP = "192.0.2.1";
  static final String SERVICE_IP = "192.0.2.2";
  static final String IWARP_CALLER_IP = "198.51.100.1";
  static final String IWARP_SERVICE_IP = "198.51.100.2";

  private Guest() {}

  /** Further options each begin with an ampersand. */
  static String service(String scheme, String options) {
    return scheme
        + "://127.0.0.1:0?ib-device="
        + kindOf(scheme)
        + "1&handshake-timeout=1m"
        + options;
  }

  static String caller(Object address, String options) {
    String delay = options.contains("first-call-delay") ? "" : "&first-call-delay=0s";
    return address + "?ib-device=" + kindOf(address) + "0&handshake-timeout=1m" + delay + options;
  }

  /** Changes the guest's network, and refuses to touch any other machine's. */
  static String run(String command) throws Exception {
    assertThat(Files.readString(Path.of("/proc/sys/kernel/hostname"))).isEqualTo("softroce\n");
    Process process = new ProcessBuilder(command.split(" ")).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as("%s: %s", command, output).isZero();
    return output;
  }

  private static String kindOf(Object address) {
    return address.toString().startsWith("rdma") ? "siw" : "rxe";
  }
}
