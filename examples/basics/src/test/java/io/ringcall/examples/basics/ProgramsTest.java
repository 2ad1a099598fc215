package io.ringcall.examples.basics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs each {@code main}, over TCP. */
class ProgramsTest {
  private static final String LISTENING = "listening on ";

  private final PrintStream realOut = System.out;
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  @BeforeEach
  void captureOutput() {
    System.setOut(new PrintStream(out, true, UTF_8));
  }

  @AfterEach
  void restoreOutput() {
    System.setOut(realOut);
  }

  @Test
  void theCallerPrintsTheServicesAnswer() {
    FutureTask<Void> service =
        new FutureTask<>(() -> CalculatorService.main(new String[] {"tcp://127.0.0.1:0"}), null);
    new Thread(service).start();
    try {
      await().atMost(Duration.ofMinutes(1)).until(() -> !addresses().isEmpty());
      CalculatorCaller.main(new String[] {addresses().get(0) + "?timeout=1m"});
    } finally {
      service.cancel(true);
    }
    assertThat(lines()).contains("42");
  }

  @Test
  void theProtobufExamplePrintsItsQuote() {
    ProtobufExample.main(new String[0]);
    assertThat(lines()).contains("ring: 42 cents");
  }

  private List<String> addresses() {
    return lines().stream()
        .filter(line -> line.startsWith(LISTENING))
        .map(line -> line.substring(LISTENING.length()))
        .toList();
  }

  private List<String> lines() {
    return out.toString(UTF_8).lines().toList();
  }
}
