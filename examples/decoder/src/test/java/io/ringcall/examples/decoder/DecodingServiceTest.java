package io.ringcall.examples.decoder;

import static io.ringcall.examples.decoder.Decoding.BAD_REQUEST;
import static io.ringcall.examples.decoder.Decoding.INTERNAL_ERROR;
import static io.ringcall.examples.decoder.Decoding.INVALID_DECODER;
import static io.ringcall.examples.decoder.Decoding.NOT_READY;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;

/** CUDA-QX's statuses and state rules, round a toy decoder. */
class DecodingServiceTest {
  private static final int OK = 0;

  /** Gives the xor of two rounds of ten bits, and throws if every bit is set. */
  private static final class Toy implements Decoder {
    @Override
    public int measurements() {
      return 20;
    }

    @Override
    public int observables() {
      return 10;
    }

    @Override
    public boolean[] decode(boolean[] bits) {
      if (IntStream.range(0, 20).allMatch(i -> bits[i])) {
        throw new IllegalStateException("thrown on purpose");
      }
      boolean[] flips = new boolean[10];
      IntStream.range(0, 10).forEach(i -> flips[i] = bits[i] ^ bits[10 + i]);
      return flips;
    }
  }

  private final Server server =
      Server.bind(
              "udp://127.0.0.1:0",
              caller -> DecodingService.forOneCaller(List.of(new Toy(), new Toy())))
          .block();
  private final Device device = Device.at(server.address() + "?timeout=90s");
  private final Decoding decoding = device.proxy(Decoding.class);

  @AfterEach
  void close() {
    device.close();
    server.close();
  }

  @Test
  void enoughBitsMakeItReadyAndAFurtherEnqueueEndsThat() {
    assertThat(readStatus()).isEqualTo(NOT_READY);
    enqueue(10, 0, 3);
    assertThat(readStatus()).isEqualTo(NOT_READY);
    enqueue(10, 3, 9);
    assertThat(read(false)).isEqualTo(bits(10, 0, 9));
    assertThat(read(false)).isEqualTo(bits(10, 0, 9));
    enqueue(1);
    assertThat(readStatus()).isEqualTo(NOT_READY);
  }

  @Test
  void correctionsAccumulateUntilTheyAreCleared() {
    enqueue(20, 1, 2);
    enqueue(20, 2, 3);
    assertThat(read(true)).isEqualTo(bits(10, 1, 3));
    assertThat(readStatus()).isEqualTo(NOT_READY);
    enqueue(20, 5);
    assertThat(read(false)).isEqualTo(bits(10, 5));
  }

  @Test
  void tooManyBitsAreAcceptedAndFailReadsUntilAReset() {
    enqueue(15, 1);
    enqueue(6);
    expectFailedUntilReset();
  }

  @Test
  void soDoesADecoderThatThrows() {
    enqueue(20, IntStream.range(0, 20).toArray());
    expectFailedUntilReset();
  }

  @ParameterizedTest
  @CsvSource({"0, 0, 40", "0, 1048577, 40", "0, -1, 40", "5, 10, 34", "0, 10, 33", "0, 10, 31"})
  void aMalformedEnqueueIsRefusedAndFailsReads(long mappingId, long count, int length) {
    ByteBuffer arguments = ByteBuffer.allocate(40).order(ByteOrder.LITTLE_ENDIAN);
    arguments.putLong(16, mappingId).putLong(24, count);
    assertThat(raw("enqueue_syndromes", Arrays.copyOf(arguments.array(), length)))
        .isEqualTo(BAD_REQUEST);
    expectFailedUntilReset();
  }

  @Test
  void otherBadCallsChangeNothing() {
    enqueue(20, 4);
    assertThat(status(decoding.enqueueSyndromes(2, 0, 0, bits(1)))).isEqualTo(INVALID_DECODER);
    assertThat(status(decoding.getCorrections(-1, 10, true))).isEqualTo(INVALID_DECODER);
    assertThat(status(decoding.resetDecoder(2))).isEqualTo(INVALID_DECODER);
    assertThat(status(decoding.getCorrections(0, 9, true))).isEqualTo(BAD_REQUEST);
    assertThat(raw("get_corrections", new byte[16])).isEqualTo(BAD_REQUEST);
    assertThat(raw("reset_decoder", new byte[7])).isEqualTo(BAD_REQUEST);
    assertThat(read(false)).isEqualTo(bits(10, 4));
    assertThat(raw("reset_decoder", new byte[9])).isEqualTo(OK);
  }

  @ParameterizedTest
  @CsvSource({"9, 3", "11, 3", "0, 2", "-1, 2"})
  void aFailedDecoderSaysSoForAnyPositiveCount(long count, int status) {
    enqueue(21);
    ByteBuffer arguments = ByteBuffer.allocate(17).order(ByteOrder.LITTLE_ENDIAN);
    assertThat(raw("get_corrections", arguments.putLong(8, count).array())).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({"7, 2", "8, 1", "16, 1", "17, 1"})
  void anUnknownDecoderIsReportedAsSoonAsItsIdIsWhole(int length, int status) {
    byte[] arguments = new byte[length];
    arguments[0] = 2;
    assertThat(raw("get_corrections", arguments)).isEqualTo(status);
  }

  @Test
  void eachCallerAndEachDecoderHasItsOwnState() {
    try (Device second = Device.at(server.address() + "?timeout=90s")) {
      Decoding other = second.proxy(Decoding.class);
      enqueue(10, 1);
      other.enqueueSyndromes(0, 0, 0, bits(20, 2)).block();
      decoding.enqueueSyndromes(1, 0, 0, bits(20, 3)).block();
      enqueue(10);
      assertThat(read(true)).isEqualTo(bits(10, 1));
      assertThat(other.getCorrections(0, 10, true).block()).isEqualTo(bits(10, 2));
      assertThat(decoding.getCorrections(1, 10, true).block()).isEqualTo(bits(10, 3));
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "ringcall.shared", matches = ".+")
  void framesCapturedFromCudaQxGetTheSameReplies() throws Exception {
    Path file = Path.of(System.getProperty("ringcall.shared"), "reference", "cudaq-vectors.json");
    JsonObject capture =
        JsonParser.parseString(Files.readString(file))
            .getAsJsonObject()
            .getAsJsonObject("cpu_roce_qec");
    List<String> requests = frames(capture, "request");
    List<String> responses = frames(capture, "response");
    assertThat(requests).isNotEmpty().hasSameSizeAs(responses);
    try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      socket.connect(socket.getLocalAddress(), URI.create(server.address()).getPort());
      socket.setSoTimeout(90_000);
      for (int i = 0; i < requests.size(); i++) {
        byte[] slot = Arrays.copyOf(HexFormat.of().parseHex(requests.get(i)), 256);
        socket.send(new DatagramPacket(slot, slot.length));
        DatagramPacket reply = new DatagramPacket(slot, slot.length);
        socket.receive(reply);
        assertThat(HexFormat.of().formatHex(slot, 0, reply.getLength()))
            .isEqualTo(responses.get(i));
      }
    }
  }

  private static List<String> frames(JsonObject capture, String kind) {
    return capture.getAsJsonArray("messages").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .filter(message -> message.get("kind").getAsString().equals(kind))
        .map(message -> message.get("frame_hex").getAsString())
        .toList();
  }

  private void expectFailedUntilReset() {
    assertThat(readStatus()).isEqualTo(INTERNAL_ERROR);
    enqueue(20, 1);
    assertThat(readStatus()).isEqualTo(INTERNAL_ERROR);
    decoding.resetDecoder(0).block();
    assertThat(readStatus()).isEqualTo(NOT_READY);
    enqueue(20, 7);
    assertThat(read(true)).isEqualTo(bits(10, 7));
  }

  private void enqueue(int count, int... set) {
    decoding.enqueueSyndromes(0, 0, 0, bits(count, set)).block();
  }

  private boolean[] read(boolean reset) {
    return decoding.getCorrections(0, 10, reset).block();
  }

  private int readStatus() {
    return status(decoding.getCorrections(0, 10, false));
  }

  private int raw(String function, byte[] arguments) {
    return status(
        device.call(DeviceFunction.of(function, Codec.bytes(), Codec.bytes()), arguments));
  }

  private static int status(Mono<?> call) {
    return call.thenReturn(OK)
        .onErrorResume(
            error -> error instanceof DeviceCallException failure && failure.status() != 0,
            error -> Mono.just(((DeviceCallException) error).status()))
        .block();
  }

  private static boolean[] bits(int count, int... set) {
    boolean[] bits = new boolean[count];
    Arrays.stream(set).forEach(i -> bits[i] = true);
    return bits;
  }
}
