/**
 * The auto-configuration: reads the {@code ringcall} properties, and ties devices and the server to
 * the life of the application context.
 */
package io.ringcall.spring.internal;
