package io.ringcall.internal.caller;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link Route} that bears on which replica takes a call.
 *
 * @param failFast whether the call fails, and does not wait, while the service is unreachable
 * @param keyHash set if the call must go to its key's replica
 * @param attempts null until one call is retried or hedged, when it gets a route of its own
 */
record Routing(boolean failFast, OptionalLong keyHash, @Nullable Attempts attempts) {}
