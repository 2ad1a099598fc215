package io.ringcall.jackson;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.ringcall.Codec;
import io.ringcall.CodecFactory;
import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.client.RemoteFunction;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Mono;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

class JacksonCodecsTest {
  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  @JsonSubTypes(@JsonSubTypes.Type(Circle.class))
  public interface Figure {}

  public record Circle(int radius) implements Figure {}

  public record Drawing(long id, List<Figure> figures, Map<String, Object> extras) {}

  interface Drawings {
    Mono<Drawing> echo(Drawing drawing);
  }

  interface Ids {
    Mono<Set<Long>> echo(Set<Long> ids);
  }

  interface Trees {
    Mono<ObjectNode> echo(ObjectNode tree);
  }

  static Stream<CodecFactory> factories() {
    return Stream.of(Jackson2Codecs.of(new ObjectMapper()), Jackson3Codecs.of(new JsonMapper()));
  }

  @ParameterizedTest
  @MethodSource("factories")
  void aFallbackTakesOnlyWhatHasNoLayout(CodecFactory json) {
    Drawing drawing = new Drawing(1, List.of(new Circle(2)), Map.of("tags", List.of("a", 1)));
    serve(
        CodecRegistry.empty().withFallback(json),
        Drawings.class,
        Mono::just,
        device -> {
          assertThat(device.proxy(Drawings.class).echo(drawing).block()).isEqualTo(drawing);
          assertThat(device.functions().block())
              .map(RemoteFunction::signature)
              .allMatch(text -> text.startsWith("({i64, list<opaque>, map<string, opaque>})"));
        });
  }

  @ParameterizedTest
  @MethodSource("factories")
  void aFactoryKnowsTheTypeArguments(CodecFactory json) {
    serve(
        CodecRegistry.empty().withFactory(Set.class, json),
        Ids.class,
        Mono::just,
        device -> {
          assertThat(device.proxy(Ids.class).echo(Set.of(7L)).block()).containsExactly(7L);
          var raw = DeviceFunction.of("echo", Codec.bytes(), Codec.bytes());
          assertThat(device.call(raw, new byte[] {'[', '7', ']'}).block())
              .asString()
              .isEqualTo("[7]");
          assertThatThrownBy(device.call(raw, new byte[] {'['})::block)
              .hasMessageContaining("status -3");
        });
  }

  @Test
  void aFallbackTakesAClassThatHidesItsState() {
    JsonMapper mapper = new JsonMapper();
    ObjectNode tree = mapper.createObjectNode().put("a", 1);
    serve(
        CodecRegistry.empty().withFallback(Jackson3Codecs.of(mapper)),
        Trees.class,
        Mono::just,
        device -> assertThat(device.proxy(Trees.class).echo(tree).block()).isEqualTo(tree));
  }

  private static <T> void serve(
      CodecRegistry codecs, Class<T> type, T code, Consumer<Device> test) {
    Service service = Service.builder().codecs(codecs).add(type, code).build();
    try (Server server = Server.bind("local://jackson", service).block();
        Device device = Device.builder(server.address()).codecs(codecs).build()) {
      test.accept(device);
    }
  }
}
