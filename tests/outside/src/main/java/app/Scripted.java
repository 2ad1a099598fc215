package app;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.testkit.ScriptedDevice;

/** Prints 42 if a scripted device works, which it must with no JUnit about. */
public final class Scripted {
  public static void main(String[] args) {
    var answer = DeviceFunction.of("answer", Codec.none(), Codec.of(Integer.class));
    try (ScriptedDevice scripted = ScriptedDevice.of(answer).onCall(call -> call.answer(42))) {
      System.out.println(scripted.device().call(answer).block());
    }
  }
}
