/** {@code udp://}: one plain frame in each datagram. A server's callers share its one socket. */
package io.ringcall.internal.udp;
