package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import java.lang.module.ModuleFinder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Mono;

class CodecsTest {
  record Tagged(String tag, byte after) {}

  interface Api {
    Mono<String> alone(String text);

    Mono<Void> among(String text, Tagged tagged);

    Mono<Tagged> tagged(Tagged tagged);
  }

  /** Takes all that it can see, and keeps its reader, as a codec should not. */
  private static final class Greedy implements Codec<String> {
    PayloadReader kept;

    @Override
    public void encode(String value, PayloadWriter writer) {
      writer.writeBytes(value.getBytes(StandardCharsets.UTF_8));
    }

    @Override
    public String decode(PayloadReader reader) {
      kept = reader;
      assertThat(reader.position()).isZero();
      assertThatThrownBy(() -> reader.getByte(reader.remaining()))
          .isInstanceOf(PayloadException.class);
      return new String(reader.readBytes(reader.remaining()), StandardCharsets.UTF_8);
    }
  }

  private final Greedy greedy = new Greedy();
  private final CodecRegistry codecs = CodecRegistry.empty().with(String.class, greedy);

  @Test
  void aRegisteredCodecAloneIsRaw() {
    var alone = Wire.method(Api.class, "alone", codecs).function();
    assertThat(Signature.of(alone)).hasToString("(raw) -> raw");
    assertThat(Wire.encode(alone, "hi")).isEqualTo("6869");
    assertThat(Payloads.decodeResult(alone, null, Wire.reader("6869"))).isEqualTo("hi");
  }

  @Test
  void aRegisteredCodecAmongOthersSeesOnlyItsOwnBytes() {
    var among = Wire.method(Api.class, "among", codecs).function();
    Object[] values = {"hi", new Tagged("a", (byte) 7)};
    String hex = Wire.encode(among, values);
    assertThat(Signature.of(among)).hasToString("(opaque, {opaque, i8}) -> void");
    assertThat(hex)
        .isEqualToIgnoringWhitespace(
            "0200000000000000 6869 000000000000 0a00000000000000 0100000000000000 61 07");
    assertThat(Wire.decode(among, hex)).isEqualTo(values);
    assertThatIllegalStateException().isThrownBy(greedy.kept::remaining);
  }

  @Test
  void aRegistryIsImmutableAndTreatsABoxAsItsPrimitive() {
    Codec<Integer> codec = Codec.of(int.class);
    assertThat(codecs.with(int.class, codec).find(Integer.class)).containsSame(codec);
    assertThat(codecs.find(int.class)).isEmpty();
  }

  @Test
  void theCodecOfAClassMatchesAMethod() {
    var method = Wire.function(Api.class, "tagged");
    var function = DeviceFunction.of("tagged", Codec.of(Tagged.class), Codec.of(Tagged.class));
    Tagged value = new Tagged("a", (byte) 7);
    assertThat(function.signature()).isEqualTo(method.signature());
    assertThat(Wire.written(writer -> Payloads.encodeArguments(function, value, writer)))
        .isEqualTo(Wire.encode(method, value));
    assertThat(Codec.of(Void.class)).isSameAs(Codec.none());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codec.of(List.class))
        .withMessageContaining("name a concrete type");
  }

  @Test
  void aFunctionHasAPrintableNameAndItsHash() {
    assertThat(DeviceFunction.of("addThem", Codec.none(), Codec.none()).id()).isEqualTo(0x5a6c901e);
    for (String name : List.of("", "a b", "é", "a\n", "a".repeat(256))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> DeviceFunction.of(name, Codec.none(), Codec.none()));
    }
  }

  @Test
  void saysHowToOpenAPackageOfAModule(@TempDir Path folder) throws Exception {
    Path module =
        Files.writeString(folder.resolve("module-info.java"), "module shop { exports shown; }");
    Path shown =
        Files.writeString(
            folder.resolve("Open.java"), "package shown; public record Open(int a) {}");
    Path hidden =
        Files.writeString(
            folder.resolve("Shut.java"), "package hidden; public record Shut(int a) {}");
    Path classes = folder.resolve("classes");
    assertThat(
            ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(
                    System.out,
                    System.err,
                    "-proc:none",
                    "-d",
                    classes.toString(),
                    module.toString(),
                    shown.toString(),
                    hidden.toString()))
        .isZero();
    var graph =
        ModuleLayer.boot()
            .configuration()
            .resolve(ModuleFinder.of(classes), ModuleFinder.of(), Set.of("shop"));
    ClassLoader loader =
        ModuleLayer.boot().defineModulesWithOneLoader(graph, null).findLoader("shop");

    assertThat(
            Codec.of(loader.loadClass("shown.Open"))
                .decode(Wire.reader("0400000000000000 07000000")))
        .hasToString("Open[a=7]");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codec.of(loader.loadClass("hidden.Shut")))
        .withMessageContaining("\"opens hidden to io.ringcall;\" to module shop");
  }
}
