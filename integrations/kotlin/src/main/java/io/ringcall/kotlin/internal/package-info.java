/** Tells Ringcall what Kotlin means by its classes and functions. */
package io.ringcall.kotlin.internal;
