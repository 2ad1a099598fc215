package io.ringcall.internal.payload;

/**
 * A method's parameter that is a shared buffer.
 *
 * @param written whether the handler may write it
 * @param blank whether the handler need not see the caller's bytes
 */
public record BufferParameter(int index, String place, boolean written, boolean blank) {}
