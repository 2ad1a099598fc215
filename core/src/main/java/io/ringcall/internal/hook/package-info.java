/** The calls that the root package makes into the layers above it, without depending on them. */
package io.ringcall.internal.hook;
