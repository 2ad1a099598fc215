package io.ringcall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.server.IncomingCall;
import java.io.ByteArrayInputStream;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.NullUnmarked;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;

/** Names on the command line, and metadata. */
@NullUnmarked
class JsonTest {
  private static final String ADDRESS = "local://json?timeout=1m";
  private static Run service;

  public sealed interface Payment {}

  public record Card(String last4) implements Payment {}

  public record Order(
      long id, LocalDate due, Optional<String> note, Payment payment, List<Order> parts) {}

  public interface Orders {
    Order place(Order order);

    String greet(String name, Integer times);

    Map<Card, Double> rates(Map<Card, Double> rates);

    String token();

    Flux<Card> cards(Flux<Card> cards);
  }

  public static final class Served implements Orders {
    @Override
    public Order place(Order order) {
      return order;
    }

    @Override
    public String greet(String name, Integer times) {
      return name == null ? null : name + " " + times;
    }

    @Override
    public Map<Card, Double> rates(Map<Card, Double> rates) {
      return rates;
    }

    @Override
    public String token() {
      IncomingCall call = IncomingCall.current();
      call.putReplyHeader("by", "me");
      call.putReplyTrailer("cost", "2");
      return call.metadata().get("token") + call.metadata().get("user");
    }

    @Override
    public Flux<Card> cards(Flux<Card> cards) {
      return cards;
    }
  }

  @BeforeAll
  static void serve() {
    service = Run.ringcall("serve", ADDRESS, "--class", Served.class.getName());
    service.awaitLine("listening on (.*)");
  }

  @AfterAll
  static void stop() {
    service.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          place;--json;{"id": 1}                      | {"id": 1, "due": null, "note": null, "payment": null, "parts": []}
          place;--json;{"order": {"due": "2024-02-29", "id": 2, "parts": [null]}} | {"id": 2, "due": "2024-02-29", "note": null, "payment": null, "parts": [null]}
          place;--json;{"id": 3, "note": "hi", "payment": {"Card": {"last4": "42"}}, "parts": null} | {"id": 3, "due": null, "note": "hi", "payment": {"Card": {"last4": "42"}}, "parts": null}
          place;[4, 2024-02-29, null, {Card: [42]}, []] | [4, "2024-02-29", null, {"Card": ["42"]}, []]
          greet;--json;{"times": 2, "name": "Ada"}    | "Ada 2"
          greet;--json;Ada;null                       | "Ada null"
          greet;--json;{}                             | null
          greet;null;1                                | null 1
          rates;--json;{"{\\"last4\\": \\"1\\"}": "NaN"} | {"{\\"last4\\": \\"1\\"}": "NaN"}
          """)
  void travels(String call, String printed) {
    assertThat(call(call).lines()).containsExactly(printed);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          place;--json;{}                                | 'id' is missing, and cannot be empty
          place;--json;{"id": null}                      | null is not allowed for this i64
          place;--json;{"id": 1, "nope": 2}              | 'nope' is none of [id, due, note, payment, parts]
          place;--json;{"id": 1, "id": 2}                | 'id' is given twice
          place;--json;{"id": 1, "payment": {"Cash": 1}} | 'Cash' is none of [Card]
          token;-H;token                                 | it takes 'key: value' or key=value
          """)
  void refuses(String call, String why) {
    assertThat(call(call).error(2)).contains(why);
  }

  @Test
  void streamsObjectsALineEach() {
    String line = "{\"last4\": \"42\"}";
    Run run =
        Run.reading(
            new ByteArrayInputStream(line.getBytes(UTF_8)), "call", ADDRESS, "cards", "--json");
    assertThat(run.lines()).containsExactly(line);
  }

  @Test
  void listsNames() {
    assertThat(Run.ringcall("list", ADDRESS, "--json").lines())
        .startsWith("[")
        .contains(
            "  {\"name\": \"greet\", \"interface\": \"Orders\", \"signature\": \"(name: string?, times: i32?) -> string\"},")
        .endsWith("]");
    assertThat(Run.ringcall("list", ADDRESS).lines()).contains("greet(string, i32) -> string");
  }

  @Test
  void sendsAndShowsMetadata() {
    Run run = call("token;-H;token: a=b;--metadata;user=c:d;--show-metadata").succeeded();
    assertThat(run.out()).isEqualToIgnoringNewLines("a=bc:d");
    assertThat(run.err().lines()).containsExactly("header by: me", "trailer cost: 2");
    assertThat(call("token").succeeded().err()).isEmpty();
  }

  private static Run call(String words) {
    return Run.ringcall(
        Stream.concat(Stream.of("call", ADDRESS), Stream.of(words.split(";")))
            .toArray(String[]::new));
  }
}
