package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import io.ringcall.FunctionName;
import io.ringcall.ResultLength;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import reactor.core.publisher.Mono;

/** Our ids and payloads against vectors derived from CUDA-Q's source. */
@EnabledIfSystemProperty(named = "ringcall.shared", matches = ".+")
class CudaqPayloadVectorsTest {
  interface Kernels {
    Mono<Integer> addThem(int a, int b);

    Mono<Integer> countTrueBits(boolean[] bits, long bias);

    Mono<Integer> sumByteVector(byte[] values, int bias);

    Mono<int[]> incrementIntVector(@ResultLength int length, int[] values, int step);

    Mono<Integer> nativeCountPackedBits(boolean[] bits, long bias);

    Mono<boolean[]> nativeIsEven(@ResultLength int length, int[] values);

    @FunctionName("get_corrections")
    Mono<boolean[]> corrections(long decoder, @ResultLength int bits, boolean reset);
  }

  @Test
  void functionIdsMatch() throws IOException {
    Map<String, JsonElement> ids = section("function_ids").getAsJsonObject("ids").asMap();
    assertThat(ids)
        .isNotEmpty()
        .allSatisfy(
            (name, id) ->
                assertThat(
                        "0x%08x"
                            .formatted(DeviceFunction.of(name, Codec.none(), Codec.none()).id()))
                    .isEqualTo(id.getAsString()));
  }

  @TestFactory
  Stream<DynamicTest> compilerPayloadsMatch() throws IOException {
    List<JsonElement> cases = section("compiler_payloads").getAsJsonArray("cases").asList();
    assertThat(cases).isNotEmpty();
    return DynamicTest.stream(
        cases.stream().map(JsonElement::getAsJsonObject),
        vector -> vector.get("function").getAsString(),
        CudaqPayloadVectorsTest::check);
  }

  private static void check(JsonObject vector) {
    var function =
        RemoteInterface.methods(Kernels.class, CodecRegistry.empty()).stream()
            .map(RemoteMethod::function)
            .filter(candidate -> candidate.name().equals(vector.get("function").getAsString()))
            .findFirst()
            .orElseThrow();
    Object[] values =
        vector.getAsJsonArray("args").asList().stream()
            .map(CudaqPayloadVectorsTest::value)
            .toArray();
    Object result = value(vector.get("result"));
    String argumentsHex = vector.get("args_hex").getAsString();
    String resultHex = vector.get("result_hex").getAsString();

    assertThat(Wire.encode(function, values)).isEqualTo(argumentsHex);
    assertThat(Wire.decode(function, argumentsHex)).isEqualTo(values);
    assertThat(Wire.written(writer -> Payloads.encodeResult(function, values, result, writer)))
        .isEqualTo(resultHex);
    assertThat(Payloads.decodeResult(function, values, Wire.reader(resultHex))).isEqualTo(result);
  }

  private static Object value(JsonElement typed) {
    String type = typed.getAsJsonArray().get(0).getAsString();
    JsonElement value = typed.getAsJsonArray().get(1);
    return switch (type) {
      case "bool" -> value.getAsBoolean();
      case "i32", "out i32[]", "out bool[]" -> value.getAsInt();
      case "u64" -> value.getAsLong();
      case "i32[]" -> array(int.class, value, JsonElement::getAsInt);
      case "u8[]" -> array(byte.class, value, element -> (byte) element.getAsInt());
      case "bool[]" -> array(boolean.class, value, element -> element.getAsInt() != 0);
      default -> throw new IllegalArgumentException("no Java type for " + type);
    };
  }

  private static Object array(
      Class<?> type, JsonElement json, Function<JsonElement, Object> convert) {
    JsonArray elements = json.getAsJsonArray();
    Object array = Array.newInstance(type, elements.size());
    for (int i = 0; i < elements.size(); i++) {
      Array.set(array, i, convert.apply(elements.get(i)));
    }
    return array;
  }

  private static JsonObject section(String name) throws IOException {
    Path file = Path.of(System.getProperty("ringcall.shared"), "reference", "cudaq-vectors.json");
    return JsonParser.parseString(Files.readString(file)).getAsJsonObject().getAsJsonObject(name);
  }
}
