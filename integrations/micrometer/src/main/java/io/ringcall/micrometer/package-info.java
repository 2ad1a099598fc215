/** Meters for devices and servers, and an observation for each call. */
package io.ringcall.micrometer;
