package io.ringcall.roce.internal;

import io.ringcall.internal.config.Address;
import org.junit.jupiter.api.Tag;

@Tag("softroce")
class RealLinkTest extends LinkCases {
  @Override
  String service(String scheme, String options) {
    return Guest.service(scheme, options);
  }

  @Override
  String caller(Address address, String options) {
    return Guest.caller(address, options);
  }

  @Override
  int laps() {
    return 5;
  }
}
