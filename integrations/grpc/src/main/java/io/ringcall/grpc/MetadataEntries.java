package io.ringcall.grpc;

import static io.ringcall.internal.wire.Metadata.BULK_PREFIX;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.Metadata;
import io.ringcall.internal.Log;
import io.ringcall.internal.wire.NativeFrame;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * gRPC's metadata as Ringcall's, which has one text for each key. The values of a key are lines,
 * and a binary value is Base64, as in HTTP/2.
 */
final class MetadataEntries {
  static final String METHOD = ":path";
  static final String AUTHORITY = ":authority";
  static final String DESCRIPTION = ":description";

  private static final Pattern VALID_KEY = Pattern.compile("[\\w.-]+");
  private static final String BETWEEN_VALUES = "\n";

  /** At two bytes a character, this fits the length of one value. */
  private static final int BULK_CHARS = 32_000;

  private MetadataEntries() {}

  /** The result may be changed. */
  static Map<String, String> of(Metadata metadata) {
    Map<String, String> entries = new LinkedHashMap<>();
    for (String name : metadata.keys()) {
      StringJoiner values = new StringJoiner(BETWEEN_VALUES);
      if (name.endsWith(Metadata.BINARY_HEADER_SUFFIX)) {
        for (byte[] value : Objects.requireNonNull(metadata.getAll(binaryKey(name)))) {
          values.add(Base64.getEncoder().withoutPadding().encodeToString(value));
        }
        entries.put(name, values.toString());
      } else if (VALID_KEY.matcher(name).matches()) {
        for (String value : Objects.requireNonNull(metadata.getAll(textKey(name)))) {
          if (value.contains(BETWEEN_VALUES)) {
            Log.warn("a value of the gRPC header " + name + " has a line break, and is not sent");
          } else {
            entries.put(name, values.add(value).toString());
          }
        }
      }
    }
    return entries;
  }

  /**
   * Leaves out the keys that gRPC cannot have.
   *
   * @throws IllegalArgumentException for a binary value that is not Base64
   */
  static Metadata toMetadata(Map<String, String> entries) {
    Metadata metadata = new Metadata();
    entries.forEach(
        (name, values) -> {
          if (!VALID_KEY.matcher(name).matches()) {
            return;
          }
          for (String value : values.split(BETWEEN_VALUES, -1)) {
            if (name.endsWith(Metadata.BINARY_HEADER_SUFFIX)) {
              metadata.put(binaryKey(name), Base64.getDecoder().decode(value));
            } else {
              metadata.put(textKey(name), value);
            }
          }
        });
    return metadata;
  }

  static long length(Map<String, String> entries) {
    return entries.isEmpty() ? 0 : io.ringcall.internal.wire.Metadata.length(entries);
  }

  /** Throws a failure for the caller if a request's headers take more than the server's limit. */
  static void checkInbound(long length, int limit) {
    if (length > limit) {
      throw GrpcStatuses.toFailure(
          GrpcStatuses.tooLarge("gRPC metadata", length, limit, "maxInboundMetadataSize"));
    }
  }

  static boolean fit(Map<String, String> entries) {
    return length(entries) <= NativeFrame.MAX_METADATA_LENGTH;
  }

  /** The entries of a reply as they travel: themselves if they fit, and else as bulk entries. */
  static Map<String, String> fold(Map<String, String> entries) {
    if (fit(entries)) {
      return entries;
    }
    String text = new String(toBytes(entries), ISO_8859_1);
    Map<String, String> bulk = new LinkedHashMap<>();
    for (int at = 0; at < text.length(); at += BULK_CHARS) {
      int end = Math.min(text.length(), at + BULK_CHARS);
      bulk.put(BULK_PREFIX + bulk.size(), text.substring(at, end));
    }
    return bulk;
  }

  /**
   * Undoes {@link #fold}, and keeps what Ringcall's interceptors added. Throws as {@link
   * #fromBytes} does.
   */
  static Map<String, String> unfold(Map<String, String> entries) {
    if (!entries.containsKey(BULK_PREFIX + 0)) {
      return entries;
    }
    Map<String, String> all = new LinkedHashMap<>(entries);
    StringBuilder bulk = new StringBuilder();
    for (int index = 0; all.containsKey(BULK_PREFIX + index); index++) {
      bulk.append(all.remove(BULK_PREFIX + index));
    }
    all.putAll(fromBytes(bulk.toString().getBytes(ISO_8859_1)));
    return all;
  }

  /** Entries of any size: keys and values in turn, each an int length and that much UTF-8. */
  static byte[] toBytes(Map<String, String> entries) {
    List<byte[]> texts =
        entries.entrySet().stream()
            .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
            .map(text -> text.getBytes(UTF_8))
            .toList();
    ByteBuffer bytes =
        ByteBuffer.allocate(texts.stream().mapToInt(text -> Integer.BYTES + text.length).sum());
    texts.forEach(text -> bytes.putInt(text.length).put(text));
    return bytes.array();
  }

  /** Undoes {@link #toBytes}; IllegalArgumentException for any other bytes. */
  static Map<String, String> fromBytes(byte[] bytes) {
    ByteBuffer rest = ByteBuffer.wrap(bytes);
    Map<String, String> entries = new LinkedHashMap<>();
    try {
      while (rest.hasRemaining()) {
        entries.put(readText(rest), readText(rest));
      }
    } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("the metadata ends inside an entry", e);
    }
    return entries;
  }

  static Metadata.Key<String> textKey(String name) {
    return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
  }

  private static Metadata.Key<byte[]> binaryKey(String name) {
    return Metadata.Key.of(name, Metadata.BINARY_BYTE_MARSHALLER);
  }

  private static String readText(ByteBuffer rest) {
    int length = rest.getInt();
    String text = UTF_8.decode(rest.slice(rest.position(), length)).toString();
    rest.position(rest.position() + length);
    return text;
  }
}
