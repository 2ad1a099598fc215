/**
 * Frames on a link, for both ends: writing them in place, holding those that find no room, and the
 * native dialect's envelope and heartbeat. Messages and streams are the flow package's business.
 */
package io.ringcall.internal.dialect;
