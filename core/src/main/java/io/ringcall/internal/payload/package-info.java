/**
 * The layouts of Java values in a payload, their signatures, and the reading of a remote
 * interface's methods.
 */
package io.ringcall.internal.payload;
