/**
 * The caller's side of the wire, beneath Reactor. An {@link io.ringcall.internal.caller.Exchange}
 * is one call, and the {@link io.ringcall.internal.caller.Dispatcher} gives it a slot on a
 * connection. A way of calling, such as {@code Mono}, is an adapter that extends the exchange.
 */
package io.ringcall.internal.caller;
