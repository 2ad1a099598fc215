/** A Spring WebFlux application that answers HTTP requests by calling a device. */
package io.ringcall.system.gateway;
