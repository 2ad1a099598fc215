/**
 * The event loop: one thread that runs posted commands, polls a {@code Driver}, flushes, rings
 * alarms and idles. Other threads reach what it owns only by posting to it.
 */
package io.ringcall.internal.loop;
