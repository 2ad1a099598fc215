/**
 * What callers and services share: functions, codecs, options, annotations and the one exception.
 * To call, start at {@code io.ringcall.client.Device}; to serve, at {@code
 * io.ringcall.server.Server}.
 */
package io.ringcall;
