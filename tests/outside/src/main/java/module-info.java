/** It names no transport: those on the module path are found as services. */
module app {
  requires io.ringcall;
  requires io.ringcall.testkit;

  exports app;
}
