/**
 * Calling: a {@link io.ringcall.client.Device} is the client of one service, and gives each call as
 * a {@code Mono} or a {@code Flux}.
 */
package io.ringcall.client;
