/**
 * Addresses and options, from text to the checked {@code Settings} of one device or server. The
 * transports declare the schemes, and their own options.
 */
package io.ringcall.internal.config;
