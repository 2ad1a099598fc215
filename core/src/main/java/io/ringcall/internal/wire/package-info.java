/**
 * The byte layouts of both dialects, and their statuses. docs/protocol.md says what they mean.
 * Nothing here depends on the rest of Ringcall.
 */
package io.ringcall.internal.wire;
