/** Finds the transports of this JVM, and with them the schemes and options that users may name. */
package io.ringcall.internal.transport;
