package io.ringcall.internal.caller;

import io.ringcall.DeviceCallException;

/** What became of an attempt to send an exchange on one connection. */
sealed interface SendOutcome {
  enum Progress implements SendOutcome {
    /** The request has been committed to the link, and holds a slot. */
    SENT,
    /** The request holds a slot, and its pieces are still to leave. */
    ANNOUNCED,
    /** The link turned out to be full. The connection has no room until it says so. */
    NO_ROOM,
    /** The arguments proved large, and the connection already holds too many such. */
    NO_MEMORY
  }

  /** The exchange can never be sent here. */
  record Refused(DeviceCallException error) implements SendOutcome {}
}
