/**
 * The seam between core and a transport. A {@code Transport} connects and listens, and gives a
 * {@code Link}, which is only a pipe of frames. Each link is owned by one loop.
 */
package io.ringcall.internal.link;
