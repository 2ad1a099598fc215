/**
 * Serving: a {@link io.ringcall.server.Service} is a table of handlers, and a {@link
 * io.ringcall.server.Server} offers it at an address.
 */
package io.ringcall.server;
