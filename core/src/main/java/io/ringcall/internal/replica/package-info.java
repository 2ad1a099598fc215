/**
 * Keeps a device connected: which replicas there are, and one connection to each. It reports
 * through a listener, and knows nothing of calls.
 */
package io.ringcall.internal.replica;
