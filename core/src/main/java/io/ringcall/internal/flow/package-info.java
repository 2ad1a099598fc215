/**
 * What flows on a native connection beyond single frames, written once for both ends: large
 * messages, the items of streams, and the memory that they hold. It has no Reactor types.
 *
 * <p>A connection is a {@link io.ringcall.internal.flow.FlowEnd}, with one sender and one receiver
 * of messages. Each streamed direction of a call has an item sender at one end and an item receiver
 * at the other.
 */
package io.ringcall.internal.flow;
