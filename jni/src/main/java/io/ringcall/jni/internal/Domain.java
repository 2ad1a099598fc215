package io.ringcall.jni.internal;

import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The protection domain of one queue pair, whose peer alone can use the keys that are made in it.
 * It closes with that pair, after it, and takes its registrations along.
 */
final class Domain {
  final long handle;

  private final RdmaDevice device;
  private final Set<Registration> registrations = ConcurrentHashMap.newKeySet();

  Domain(RdmaDevice device, Resource pair) throws VerbsException {
    Shim shim = device.verbs.shim;
    long created =
        device.verbs.check("ibv_alloc_pd", device.name(), shim.createDomain(device.handle));
    this.device = device;
    this.handle = created;
    pair.onClose(
        () -> {
          registrations.forEach(Registration::close);
          shim.destroyDomain(created);
        });
  }

  /**
   * @param fromZero whether work requests call the first byte 0, and not by its pointer
   * @param lockedBytes what an error says is needed
   */
  Registration register(ByteBuffer memory, boolean fromZero, int access, long lockedBytes)
      throws VerbsException {
    Shim shim = device.verbs.shim;
    long pointer = shim.address(memory);
    long address = fromZero ? 0 : pointer;
    long region = shim.register(handle, pointer, memory.capacity(), address, access);
    device.verbs.checkLocking("ibv_reg_mr", device.name(), lockedBytes, region);
    Registration made =
        new Registration(
            this, memory, address, region, shim.localKey(region), shim.remoteKey(region));
    registrations.add(made);
    return made;
  }

  boolean holds(Registration registration) {
    return registrations.contains(registration);
  }

  void deregister(Registration registration) {
    if (registrations.remove(registration)) {
      device.verbs.shim.deregister(registration.handle);
    }
  }
}
