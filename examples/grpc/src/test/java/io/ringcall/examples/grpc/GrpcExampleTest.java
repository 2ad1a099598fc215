package io.ringcall.examples.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class GrpcExampleTest {
  @Test
  void everyWayGivesTheSameAnswers() throws Exception {
    List<String> lines = new ArrayList<>();

    GrpcExample.run("shm://stock-" + ProcessHandle.current().pid(), lines::add);

    assertThat(lines)
        .containsExactly(
            "stubs on HTTP/2: 5, and 50000 in all",
            "stubs on Ringcall: 5, and 50000 in all",
            "an interface: 5, and 50000 in all");
  }
}
