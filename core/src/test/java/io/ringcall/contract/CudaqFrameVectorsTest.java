package io.ringcall.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.server.Service;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** Our plain frames against those captured from CUDA-Q's own caller and service. */
@EnabledIfSystemProperty(named = "ringcall.shared", matches = ".+")
class CudaqFrameVectorsTest extends Ends {
  private static final int HEADER = 24;

  @Override
  protected String listenAddress() {
    return "udp://127.0.0.1:0";
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu_roce_basic", "cpu_roce_qec"})
  void ourCallerWritesTheirRequestsAndReadsTheirReplies(String capture) throws Exception {
    List<JsonObject> requests = messages(capture, "request");
    List<JsonObject> replies = messages(capture, "response");
    try (LinkRig rig = new LinkRig()) {
      LinkRig.Served served = rig.listen(listenAddress());
      Device device = ready(deviceAt(served.address().toString(), "slot-size=256"));
      LinkProbe service = null;
      for (int i = 0; i < requests.size(); i++) {
        byte[] request = hex(requests.get(i), "frame_hex");
        CompletableFuture<Object> outcome =
            device
                .call(raw(requests.get(i).get("function").getAsString()), payloadOf(request))
                .cast(Object.class)
                .onErrorResume(DeviceCallException.class, e -> Mono.just(e.status()))
                .toFuture();
        service = service == null ? served.nextLink() : service;
        assertThat(service.take()).isEqualTo(request);

        byte[] reply = hex(replies.get(i), "frame_hex");
        int status = replies.get(i).get("status").getAsInt();
        service.send(Arrays.copyOf(reply, replies.get(i).get("wire_len").getAsInt()));
        assertThat(outcome.join()).isEqualTo(status == 0 ? payloadOf(reply) : status);
      }
    }
  }

  @Test
  void ourServiceAnswersTheirRequestsWithTheirReplies() throws Exception {
    List<JsonObject> requests = messages("cpu_roce_basic", "request");
    List<JsonObject> replies = messages("cpu_roce_basic", "response");
    try (LinkRig rig = new LinkRig()) {
      LinkProbe caller = rig.connect(serve(testDaemon(), "slot-size=256").address());
      for (int i = 0; i < requests.size(); i++) {
        caller.send(Arrays.copyOf(hex(requests.get(i), "frame_hex"), 256));
        assertThat(caller.take()).isEqualTo(hex(replies.get(i), "frame_hex"));
      }
      JsonObject echoed =
          vectors().getAsJsonObject("udp").getAsJsonArray("cases").get(0).getAsJsonObject();
      caller.send(hex(echoed, "request_hex"));
      assertThat(caller.take())
          .isEqualTo(hex(echoed.getAsJsonArray("responses").get(0).getAsJsonObject(), "frame_hex"));
    }
  }

  private static Service testDaemon() {
    AtomicLong total = new AtomicLong();
    return Service.builder()
        .handleNow(
            DeviceFunction.of("addThem", Codec.bytes(), Codec.of(Integer.class)),
            bytes -> {
              if (bytes.length < 8) {
                throw DeviceCallException.withStatus(1, "short arguments");
              }
              ByteBuffer pair = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
              return pair.getInt() + pair.getInt();
            })
        .handleNow(DeviceFunction.of("noop", Codec.none(), Codec.none()), none -> null)
        .handle(
            DeviceFunction.of("accumulate", Codec.of(Long.class), Codec.none()),
            amount -> Mono.fromRunnable(() -> total.addAndGet(amount)))
        .handleNow(
            DeviceFunction.of("sum", Codec.none(), Codec.of(Long.class)), none -> total.get())
        .build();
  }

  private static DeviceFunction<byte[], byte[]> raw(String name) {
    return DeviceFunction.of(name, Codec.bytes(), Codec.bytes());
  }

  private static List<JsonObject> messages(String capture, String kind) throws IOException {
    List<JsonObject> messages =
        vectors().getAsJsonObject(capture).getAsJsonArray("messages").asList().stream()
            .map(JsonElement::getAsJsonObject)
            .filter(message -> message.get("kind").getAsString().equals(kind))
            .toList();
    assertThat(messages).hasSizeGreaterThan(10);
    return messages;
  }

  private static JsonObject vectors() throws IOException {
    Path file = Path.of(System.getProperty("ringcall.shared"), "reference", "cudaq-vectors.json");
    return JsonParser.parseString(Files.readString(file)).getAsJsonObject();
  }

  private static byte[] hex(JsonObject object, String field) {
    return HexFormat.of().parseHex(object.get(field).getAsString());
  }

  private static byte[] payloadOf(byte[] frame) {
    return Arrays.copyOfRange(frame, HEADER, frame.length);
  }
}
