/** A loop's driver on the JDK's selector, for the transports that need only the JDK. */
package io.ringcall.internal.select;
