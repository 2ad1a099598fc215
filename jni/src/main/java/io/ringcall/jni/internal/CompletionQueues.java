package io.ringcall.jni.internal;

import java.nio.ByteBuffer;

/**
 * A completion queue for receives and one for sends, shared by many queue pairs. Send completions
 * only give room back, so they are collected in passing, when something has been received, and wake
 * nobody unless one fails or somebody waits for room. Owned by its device's thread.
 */
public final class CompletionQueues extends Resource {
  private static final int BYTES_PER_ENTRY = 64;

  final RdmaDevice device;
  final long handle;

  private final Shim shim;
  private final ByteBuffer records;
  private boolean receivesArmed;
  private boolean sendsArmed;
  private boolean sendsFired = true;

  /**
   * Each of the two queues holds {@code capacity} completions. An overflow puts it in error for
   * good.
   */
  public CompletionQueues(RdmaDevice device, int capacity) throws VerbsException {
    super(device);
    this.device = device;
    this.shim = device.verbs.shim;
    try {
      Memory memory =
          new Memory(shim, this, 2 * ShimLayout.POLL_BATCH * ShimLayout.COMPLETION_BYTES);
      records = memory.buffer;
      long created =
          shim.createQueues(device.handle, capacity, device.interruptVector(), memory.address);
      long bytes = 2L * capacity * BYTES_PER_ENTRY;
      handle = device.verbs.checkLocking("ibv_create_cq", device.name(), bytes, created);
      device.openQueues.add(this);
      onClose(
          () -> {
            device.openQueues.remove(this);
            shim.destroyQueues(created);
          });
    } catch (VerbsException e) {
      close();
      throw e;
    }
  }

  /**
   * Takes a batch, which the accessors read until the next. Fewer than {@link
   * ShimLayout#POLL_BATCH} means that nothing was left behind.
   *
   * @param awaitingSends whether to look for sends even if nothing has been received
   */
  public int poll(boolean awaitingSends) throws VerbsException {
    checkUsable();
    boolean fired = sendsFired;
    if (fired) {
      sendsFired = false;
      request(true, true);
    }
    int count = shim.poll(handle, awaitingSends || fired);
    if (count < 0) {
      device.verbs.check("ibv_poll_cq", device.name(), count);
    }
    if (fired && count >= ShimLayout.POLL_BATCH) {
      sendsFired = true;
    }
    return count;
  }

  /**
   * Prepares to sleep on the device's completion descriptor.
   *
   * @return true if it was prepared already; if not, poll once more before sleeping
   */
  public boolean arm(boolean awaitingSends) throws VerbsException {
    checkUsable();
    boolean ready = !sendsFired;
    if (!receivesArmed) {
      request(false, false);
      receivesArmed = true;
      ready = false;
    }
    if (awaitingSends && !sendsArmed && !sendsFired) {
      request(true, false);
      sendsArmed = true;
      ready = false;
    }
    return ready;
  }

  public long id(int index) {
    return records.getLong(index * ShimLayout.COMPLETION_BYTES);
  }

  /** 0, or an {@code ibv_wc_status}, with which only {@link #id} means anything. */
  public int status(int index) {
    return field(index, ShimLayout.COMPLETION_STATUS);
  }

  public int length(int index) {
    return field(index, ShimLayout.COMPLETION_LENGTH);
  }

  /** Whether a write with an immediate arrived, rather than a send. */
  public boolean isWrite(int index) {
    return field(index, ShimLayout.COMPLETION_IS_WRITE) != 0;
  }

  public int immediate(int index) {
    return field(index, ShimLayout.COMPLETION_IMMEDIATE);
  }

  void onNotified(boolean sends) {
    if (sends) {
      sendsArmed = false;
      sendsFired = true;
    } else {
      receivesArmed = false;
    }
  }

  private int field(int index, int offset) {
    return records.getInt(index * ShimLayout.COMPLETION_BYTES + offset);
  }

  private void request(boolean sends, boolean errorsOnly) throws VerbsException {
    device.verbs.check("ibv_req_notify_cq", device.name(), shim.arm(handle, sends, errorsOnly));
  }
}
