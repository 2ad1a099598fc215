package io.ringcall.internal.payload;

import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import io.ringcall.internal.wire.Body;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** One method of two interfaces, with a caller that has resolved its types against the service. */
record Trip(DeviceFunction<Object[], Object> caller, DeviceFunction<Object[], Object> service) {
  static Trip of(Class<?> api, String method) {
    return between(api, api, method);
  }

  static Trip between(Class<?> caller, Class<?> service, String method) {
    return between(caller, service, method, CodecRegistry.empty());
  }

  static Trip between(Class<?> caller, Class<?> service, String method, CodecRegistry codecs) {
    var served = Wire.method(service, method, codecs).function();
    Signature listed = Signature.parse(Signature.of(served).withNames());
    return new Trip(
        Evolution.byName(Wire.method(caller, method, codecs).function(), listed), served);
  }

  /** The arguments as the service sees them. */
  Object[] send(Object... arguments) {
    return Payloads.decodeArguments(
        service, carry(writer -> Payloads.encodeArguments(caller, arguments, writer)));
  }

  Object sendOne(Object argument) {
    return send(new Object[] {argument})[0];
  }

  /** The result as the caller sees it. */
  Object answer(Object result) {
    return Payloads.decodeResult(
        caller, null, carry(writer -> Payloads.encodeResult(service, null, result, writer)));
  }

  /** The slot is small, so that most payloads also move to the heap on the way. */
  static SlotReader carry(Consumer<SlotWriter> encoder) {
    ByteBuffer slot = Body.allocate(40);
    SlotWriter writer = new SlotWriter();
    writer.carryNull(true);
    writer.open(slot, 0, slot.capacity(), 1 << 24);
    encoder.accept(writer);
    SlotReader reader = new SlotReader();
    reader.carryNull(true);
    reader.open(writer.overflow() == null ? slot : writer.overflow(), 0, (int) writer.length());
    if (writer.hasNullArgument()) {
      reader.expectNullArgument();
    }
    return reader;
  }
}
