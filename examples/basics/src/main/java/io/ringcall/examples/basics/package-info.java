/** A first service and its caller, and a codec for Protocol Buffers. */
package io.ringcall.examples.basics;
