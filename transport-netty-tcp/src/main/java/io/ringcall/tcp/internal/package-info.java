/**
 * {@code tcp://} and {@code tls://}, on Netty's sockets, which Ringcall's loop drives. The RoCE
 * transport sets its connections up through these classes too.
 */
package io.ringcall.tcp.internal;
