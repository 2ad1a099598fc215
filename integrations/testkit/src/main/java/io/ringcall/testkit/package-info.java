/**
 * Test a service with {@link io.ringcall.testkit.RingcallExtension}, and its callers with {@link
 * io.ringcall.testkit.ScriptedDevice}.
 */
package io.ringcall.testkit;
