/** A decoder for a surface code as a service, and a memory experiment that calls it. */
package io.ringcall.examples.decoder;
