package io.ringcall.system.soak;

import io.ringcall.server.Server;
import io.ringcall.system.faults.Carrier;
import io.ringcall.system.faults.Child;
import io.ringcall.system.faults.Puppet;
import io.ringcall.system.faults.Site;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The service that is killed, frozen and restarted. It has calls in flight to the steady service
 * meanwhile, so that that one loses callers too. On local://, which cannot be killed or frozen, its
 * server is closed and bound again.
 */
final class Victim {
  private final Site site;
  private final Map<Carrier, String> steadyAddresses;
  private final Map<Carrier, String> addresses = new EnumMap<>(Carrier.class);
  private Child child;
  private Server local;
  int kills;
  int freezes;

  Victim(Site site, Map<Carrier, String> steadyAddresses) {
    this.site = site;
    this.steadyAddresses = steadyAddresses;
    start();
  }

  String address(Carrier carrier) {
    return addresses.get(carrier);
  }

  /** Does one kind of harm, each in turn, and returns when the service is back. */
  void harm() throws InterruptedException {
    if (kills <= freezes) {
      killAndRestart();
    } else {
      freezes++;
      child.freeze();
      // Sometimes within the callers' liveness, and sometimes past it.
      Thread.sleep(ThreadLocalRandom.current().nextLong(500, 5000));
      child.thaw();
    }
  }

  void killAndRestart() {
    kills++;
    child.kill();
    local.close();
    start();
  }

  private void start() {
    child = site.start(Puppet.class, Soak.CHILD_HEAP);
    local = Soak.serveAll(site, child, addresses);
    for (Carrier carrier : Carrier.betweenProcesses()) {
      child.dial(site.forCaller(carrier, steadyAddresses.get(carrier), "timeout=60s"));
    }
    child.holdCalls();
  }
}
