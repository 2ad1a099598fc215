package io.ringcall.cli;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.client.Device;
import io.ringcall.client.RemoteFunction;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.payload.Shape.Leaf;
import io.ringcall.internal.payload.Signature;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Signal;

@Command(
    name = "call",
    header = "Calls a function, and prints its result.",
    description = {
      "Types come from the service's table; on the plain dialect, from the built-in functions or --signature. A stream prints a line for each item, and a streamed argument takes one from each line of standard input.",
      "Write an array, list or record as [1, \"two\"], a map as {\"a\": 1}, an empty optional as null, and raw bytes as text or 0x01ff. Put -- before an argument that looks like an option.",
      "With --json, a record is an object with its components' names, and one object that names the parameters may stand for all of them."
    },
    footer = {
      "%nExample:",
      "  ringcall call tcp://127.0.0.1:7000 addThem 19 -23",
      "  ringcall call 'shm://orders?timeout=1s' echo --hex 01ff --repeat 3",
      "  ringcall call shm://orders place --json '{\"sku\": \"ring\", \"count\": 2}' -H 'token: abc'",
      "  seq 100 | ringcall call shm://orders total --stream-timeout 10s",
      "  ringcall call udp://127.0.0.1:7000 mean [1,2] --signature '(f64[]) -> f64'"
    })
final class CallCommand extends Subcommand {
  private static final Signature RAW = new Signature(List.of(Leaf.RAW), Leaf.RAW, false);
  private static final int ITEMS_AHEAD = 32;

  @Parameters(index = "0", paramLabel = "ADDRESS", description = "The service.")
  String address = "";

  @Parameters(index = "1", paramLabel = "NAME", description = "The function.")
  String name = "";

  @Parameters(index = "2..*", paramLabel = "ARG", description = "One for each parameter.")
  List<String> arguments = new ArrayList<>();

  @Option(
      names = "--hex",
      paramLabel = "BYTES",
      description = "Sends this payload, and prints the result in hex.")
  @Nullable String hex;

  @Option(names = "--signature", paramLabel = "TYPES", description = "Such as '(i32, i32) -> i32'.")
  @Nullable String signature;

  @Option(
      names = "--repeat",
      paramLabel = "N",
      description = "Makes N calls in turn, and prints each result.")
  long repeat = 1;

  @Option(
      names = "--stream-timeout",
      paramLabel = "TIME",
      description = "The deadline of a call that streams, such as 10s. By default it has none.")
  @Nullable String streamTimeout;

  @Option(names = "--json", description = "Takes and prints JSON, with the names of components.")
  boolean json;

  @Option(
      names = {"-H", "--metadata"},
      paramLabel = "KEY:VALUE",
      description = "Sends this metadata. Give it once for each entry.")
  List<String> metadata = new ArrayList<>();

  @Option(
      names = "--show-metadata",
      description = "Prints the reply's headers and trailers on stderr.")
  boolean showMetadata;

  @Override
  public void run() {
    require(repeat >= 1, "--repeat cannot be " + repeat + ": it takes 1 or more");
    require(
        hex == null || (arguments.isEmpty() && signature == null && !json),
        "--hex is the whole payload, so it goes with no ARG, --signature or --json");
    DeviceFunction<byte[], byte[]> raw = BuiltIns.raw(name);
    byte[] payload = hex == null ? null : TextArguments.hex(hex);
    Signature given = signature == null ? null : Signature.parse(signature);
    Duration deadline = streamTimeout == null ? null : parseStreamTimeout(streamTimeout);
    CallMetadata exchanged = new CallMetadata(metadata);
    try (RemoteService remote = new RemoteService(address, Options.defaults(), exchanged)) {
      require(!remote.isPlain || metadata.isEmpty(), "the plain dialect carries no --metadata");
      Device device = deadline == null ? remote.device : remote.device.withStreamTimeout(deadline);
      Flux<String> lines;
      if (payload != null) {
        Signature types = remote.isPlain ? RAW : listed(remote);
        lines =
            results(device, raw, payload, types, TextArguments::hex).map(HexFormat.of()::formatHex);
      } else {
        lines =
            typedResults(device, remote.isPlain ? assumed(given) : checked(given, listed(remote)));
      }
      for (long i = 0; i < repeat; i++) {
        print(lines, exchanged);
      }
    }
  }

  private static Duration parseStreamTimeout(String text) {
    try {
      return Values.duration(text, Duration.ofMillis(1));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "--stream-timeout cannot be " + text + ": it takes " + e.getMessage(), e);
    }
  }

  private Flux<String> typedResults(Device device, Signature types) {
    TextArguments parsed = new TextArguments(name, types, arguments, json);
    Codec<TextArguments> written =
        new Codec<>() {
          @Override
          public void encode(TextArguments values, PayloadWriter writer) {
            values.writeTo(writer);
          }

          @Override
          public TextArguments decode(PayloadReader reader) {
            throw new UnsupportedOperationException("a caller does not read arguments");
          }
        };
    Codec<String> printed =
        new Codec<>() {
          @Override
          public void encode(String result, PayloadWriter writer) {
            throw new UnsupportedOperationException("a caller does not write results");
          }

          @Override
          public String decode(PayloadReader reader) {
            return TextResult.read(types.result(), parsed.resultLength(), reader, json);
          }
        };
    DeviceFunction<TextArguments, String> function = DeviceFunction.of(name, written, printed);
    Flux<String> lines = results(device, function, parsed, types, line -> parseItem(types, line));
    if (types.result() == Leaf.VOID) {
      return lines.thenMany(Flux.empty());
    }
    return json && !types.streaming() ? lines.defaultIfEmpty("null") : lines;
  }

  /** An item is laid out as the only argument of a call would be. */
  private TextArguments parseItem(Signature types, String line) {
    Signature item =
        new Signature(List.of(Objects.requireNonNull(types.items())), Leaf.VOID, false);
    try {
      return new TextArguments(name, item, List.of(line), json);
    } catch (IllegalArgumentException e) {
      throw e.getCause() instanceof IllegalArgumentException ofValue ? ofValue : e;
    }
  }

  /** The codec of the arguments also writes the items, if {@code types} has any. */
  private <A, R> Flux<R> results(
      Device device,
      DeviceFunction<A, R> function,
      A argument,
      Signature types,
      Function<String, A> itemParser) {
    if (types.items() == null) {
      return types.streaming()
          ? device.stream(function, argument)
          : device.call(function, argument).flux();
    }
    DeviceFunction.WithItems<A, A, R> withItems = function.withItems(function.arguments());
    Flux<A> input = InputLines.of(terminal().in(), itemParser);
    Flux<A> items = repeat == 1 ? input : input.cache();
    return types.streaming()
        ? device.stream(withItems, argument, items)
        : device.call(withItems, argument, items).flux();
  }

  /**
   * Prints on this thread, as the loop must not block. Materialized, the error cannot overtake the
   * items.
   */
  private void print(Flux<String> lines, CallMetadata exchanged) {
    try (Stream<Signal<String>> signals = lines.materialize().toStream(ITEMS_AHEAD)) {
      signals.forEachOrdered(
          signal -> {
            exchanged.flush(terminal(), showMetadata);
            String line = signal.get();
            Throwable error = signal.getThrowable();
            if (line != null) {
              terminal().print(line);
            } else if (error != null) {
              throw new CommandFailure(Log.describe(error));
            }
          });
    }
  }

  /** With no types and no arguments, an unknown function is for the service to refuse. */
  private Signature assumed(@Nullable Signature given) {
    Signature known = given != null ? given : BuiltIns.signatures().get(name);
    require(
        known != null || arguments.isEmpty(),
        "the plain dialect has no function table, and %s is not built in: give --signature or --hex"
            .formatted(name));
    return known != null ? known : RAW;
  }

  private Signature checked(@Nullable Signature given, Signature listed) {
    if (given != null && !given.canCall(listed)) {
      throw new CommandFailure(
          "the signatures differ: --signature has %s%s and the service has %s%s"
              .formatted(name, given, name, listed));
    }
    return given != null ? given : listed;
  }

  private Signature listed(RemoteService remote) {
    List<RemoteFunction> functions = remote.functions();
    for (RemoteFunction function : functions) {
      if (function.name().equals(name)) {
        try {
          return Signature.parse(json ? function.namedSignature() : function.signature());
        } catch (IllegalArgumentException e) {
          throw new CommandFailure("cannot read the signature of " + name + ": " + e.getMessage());
        }
      }
    }
    String names =
        functions.stream().map(RemoteFunction::name).sorted().collect(Collectors.joining(", "));
    throw new CommandFailure(
        "unknown function %s at %s; it has %s"
            .formatted(name, remote.device, names.isEmpty() ? "none" : names));
  }
}
