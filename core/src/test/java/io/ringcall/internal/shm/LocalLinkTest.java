package io.ringcall.internal.shm;

class LocalLinkTest extends RingLinkCases {
  @Override
  String address(String options) {
    return "local://links?" + options;
  }
}
