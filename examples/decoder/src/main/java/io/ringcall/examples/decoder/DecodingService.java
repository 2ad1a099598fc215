package io.ringcall.examples.decoder;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceFunction;
import io.ringcall.server.Service;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;

/**
 * Serves {@link Decoding} to one caller. It takes the arguments as bytes, because CUDA-QX has a
 * status of its own for those that are malformed.
 */
final class DecodingService {
  /** A decoder's id is its place here. */
  static final List<SurfaceCode> CODES =
      List.of(new SurfaceCode(3), new SurfaceCode(5), new SurfaceCode(7));

  private static final List<Decoder> DECODERS =
      CODES.stream().<Decoder>map(UnionFindDecoder::new).toList();

  private static final int MAX_BITS = 1 << 20;

  // Offsets in the arguments, which all begin with the decoder's id.
  private static final int MAPPING_ID = 16;
  private static final int BIT_COUNT = 24;
  private static final int BITS = 32;
  private static final int OBSERVABLES = 8;
  private static final int RESET = 16;

  private static final byte[] NO_RESULT = {};

  private final List<DecodingSession> sessions;

  private DecodingService(List<Decoder> decoders) {
    sessions = decoders.stream().map(DecodingSession::new).toList();
  }

  static Service forOneCaller() {
    return forOneCaller(DECODERS);
  }

  static Service forOneCaller(List<Decoder> decoders) {
    DecodingService service = new DecodingService(decoders);
    Service.Builder builder = Service.builder();
    serve(builder, "enqueue_syndromes", service::enqueue);
    serve(builder, "get_corrections", service::read);
    serve(builder, "reset_decoder", service::reset);
    return builder.build();
  }

  private static void serve(
      Service.Builder builder, String name, Function<ByteBuffer, byte[]> handler) {
    builder.handleNow(
        DeviceFunction.of(name, Codec.bytes(), Codec.bytes()),
        bytes -> handler.apply(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN)));
  }

  private byte[] enqueue(ByteBuffer arguments) {
    DecodingSession session = sessionFor(arguments);
    try {
      requireBytes(arguments, BITS);
      long count = arguments.getLong(BIT_COUNT);
      long mappingId = arguments.getLong(MAPPING_ID);
      if (count < 1 || count > MAX_BITS) {
        throw badRequest("the bit count is " + count + ", and must be from 1 to " + MAX_BITS);
      }
      if (mappingId != 0) {
        throw badRequest("the mapping id is " + mappingId + ", and must be 0");
      }
      requireBytes(arguments, BITS + (count + Byte.SIZE - 1) / Byte.SIZE);
      session.enqueue(BitSet.valueOf(arguments.position(BITS)), (int) count);
      return NO_RESULT;
    } catch (DeviceCallException malformed) {
      session.fail();
      throw malformed;
    }
  }

  private byte[] read(ByteBuffer arguments) {
    DecodingSession session = sessionFor(arguments);
    requireBytes(arguments, RESET + 1);
    return session.read(arguments.getLong(OBSERVABLES), arguments.get(RESET) != 0);
  }

  private byte[] reset(ByteBuffer arguments) {
    sessionFor(arguments).reset();
    return NO_RESULT;
  }

  private DecodingSession sessionFor(ByteBuffer arguments) {
    requireBytes(arguments, Long.BYTES);
    long id = arguments.getLong(0);
    if (id < 0 || id >= sessions.size()) {
      throw DeviceCallException.withStatus(
          Decoding.INVALID_DECODER,
          "there is no decoder " + id + "; the ids are 0 to " + (sessions.size() - 1));
    }
    return sessions.get((int) id);
  }

  private static void requireBytes(ByteBuffer arguments, long needed) {
    if (arguments.capacity() < needed) {
      throw badRequest("the arguments have " + arguments.capacity() + " bytes, and need " + needed);
    }
  }

  private static DeviceCallException badRequest(String why) {
    return DeviceCallException.withStatus(Decoding.BAD_REQUEST, why);
  }
}
