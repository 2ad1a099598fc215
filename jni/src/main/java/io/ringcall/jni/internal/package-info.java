/**
 * RDMA verbs for Java. A thin C shim makes the library's calls, and the classes here own what it
 * creates and hold the policy.
 */
package io.ringcall.jni.internal;
