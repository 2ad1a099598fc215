package io.ringcall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.client.Device;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ServeTest {
  @Test
  void servesTheRemoteInterfacesOfAClass() {
    try (Run service =
        Run.line("serve local://greetings --class " + Showcase.Greetings.class.getName())) {
      String address = service.awaitLine("listening on (.*)");
      assertThat(Run.line("list " + address).lines())
          .containsExactly("crash() -> void", "greet(string) -> string");
      assertThat(Run.line("call " + address + " greet you").lines()).containsExactly("hello, you");
    }
  }

  @Test
  void aClassThatCannotStartIsAFailure() {
    assertThat(
            Run.line("serve local://unstartable --class " + Showcase.Unstartable.class.getName())
                .error(1))
        .contains("no database");
  }

  @Test
  void stoppingLetsARunningCallFinish() {
    try (Run service = Run.line("serve local://draining");
        Device device = Device.at(service.awaitLine("listening on (.*)") + "?timeout=1m")) {
      CompletableFuture<Integer> running = device.call(BuiltIns.DELAY, 300).toFuture();
      // Handlers start in order, so this reply shows that the first has started.
      device.call(BuiltIns.NOOP).block();
      assertThat(service.stop().lines()).containsExactly("listening on local://draining");
      assertThat(running.join()).isEqualTo(300);
    }
  }

  @Test
  void anAddressInUseClosesTheOthers() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "tcp://127.0.0.1:" + taken.getLocalPort();
      assertThat(Run.line("serve local://first " + address).error(1))
          .contains("cannot listen on " + address);
    }
    try (Run again = Run.line("serve local://first")) {
      assertThat(again.awaitLine("listening on (.*)")).isEqualTo("local://first");
    }
  }
}
