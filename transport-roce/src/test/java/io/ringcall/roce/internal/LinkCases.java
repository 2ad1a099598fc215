package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.contract.Ends;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What each scheme's links must do, on the fake and on real verbs alike. Here rdma:// is iWARP. */
abstract class LinkCases {
  final LinkRig rig = new LinkRig();

  /** Options each begin with an ampersand. */
  abstract String service(String scheme, String options);

  abstract String caller(Address address, String options);

  /** How many times round the send queue a test goes. */
  abstract int laps();

  @AfterEach
  void closeRig() throws Exception {
    rig.close();
  }

  @ParameterizedTest
  @CsvSource({
    "cpu-roce,1,sleep",
    "cpu-roce,2,adaptive",
    "cpu-roce,8,sleep",
    "cpu-roce,64,adaptive",
    "roce,1,sleep",
    "roce,64,adaptive",
    "rdma,64,sleep"
  })
  void aWholeRingStaysInFlightForManyLaps(String scheme, int slots, String idle) throws Exception {
    String options = "&slots=" + slots + "&slot-size=384&idle=" + idle;
    LinkProbe caller = rig.connect(caller(rig.echoAt(service(scheme, options)).address(), options));
    int frames = laps() * (slots + 16);
    for (int id = 1; id <= frames + slots; id++) {
      int due = id - slots;
      if (due > 0) {
        assertThat(caller.take()).isEqualTo(Frames.reply(scheme, due, 24 + due * 7 % 361));
      }
      if (id <= frames) {
        caller.send(Frames.of(scheme, id, 24 + id * 7 % 361));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu-roce", "roce", "rdma"})
  void framesTravelFromRegisteredMemoryWithInlineOff(String scheme) throws Exception {
    System.setProperty(QueueLink.INLINE_PROPERTY, "0");
    try {
      String options = "&slots=4&slot-size=8192";
      LinkProbe caller =
          rig.connect(caller(rig.echoAt(service(scheme, options)).address(), options));
      for (int id = 1; id <= 40; id++) {
        Frames.assertEchoes(caller, scheme, id, id % 4 == 0 ? 8192 : 23 + id);
      }
    } finally {
      System.clearProperty(QueueLink.INLINE_PROPERTY);
    }
  }

  @ParameterizedTest
  @CsvSource({"roce,64", "roce,16384", "roce,40000", "rdma,64", "rdma,40000"})
  void aFloodBothWaysWaitsForCreditAndLosesNothing(String scheme, int slotSize) throws Exception {
    LinkRig.Served served = rig.listen(service(scheme, "&idle=sleep"));
    LinkProbe caller = rig.connect(caller(served.address(), "&idle=sleep&slot-size=" + slotSize));
    LinkProbe service = served.nextLink();
    int[] lengths = new Random(slotSize).ints(laps() * 16L + 60, 24, slotSize + 1).toArray();
    for (LinkProbe end : List.of(caller, service)) {
      assertThat(end.link.maxFrameLength()).isEqualTo(slotSize);
      end.loop.post(
          () -> {
            for (int id = 0; id < lengths.length; id++) {
              end.sendOnLoop(Frames.of("roce", id, lengths[id]));
            }
          });
    }
    for (LinkProbe end : List.of(caller, service)) {
      for (int id = 0; id < lengths.length; id++) {
        assertThat(end.take()).isEqualTo(Frames.of("roce", id, lengths[id]));
      }
      assertThat(end.refusedClaims).hasPositiveValue();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu-roce", "roce", "rdma"})
  void closingSendsWhatWasCommitted(String scheme) throws Exception {
    LinkRig.Served served = rig.listen(service(scheme, ""));
    LinkProbe caller = rig.connect(caller(served.address(), ""));
    LinkProbe service = served.nextLink();
    byte[] last = Frames.of(scheme, 1, 300);
    caller.loop.post(
        () -> {
          int offset = caller.link.claim(last.length);
          caller.link.sendBuffer().put(offset, last);
          caller.link.commit(last.length);
          caller.link.close();
        });
    assertThat(service.take()).isEqualTo(last);
    assertThat(caller.awaitClosed()).isNull();
    if (Frames.isNative(scheme)) {
      assertThat(service.awaitClosed()).hasMessageContaining("closed");
    }
  }

  @Test
  void aSendToAnIwarpPeerThatHasClosedDoesNotHideItsLastFrame() throws Exception {
    LinkRig.Served served = rig.listen(service("rdma", ""));
    LinkProbe caller = rig.connect(caller(served.address(), "&loop=held"));
    LinkProbe service = served.nextLink();
    CountDownLatch held = new CountDownLatch(1);
    CountDownLatch serviceGone = new CountDownLatch(1);
    caller.loop.post(
        () -> {
          held.countDown();
          Ends.hold(serviceGone);
          caller.sendOnLoop(Frames.of("rdma", 1, 24));
          caller.link.flush();
        });
    Ends.hold(held);
    service.send(Frames.of("rdma", 2, 24));
    service.close();
    serviceGone.countDown();
    assertThat(caller.awaitClosed()).isNotNull();
    assertThat(caller.received).containsExactly(Frames.of("rdma", 2, 24));
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu-roce", "roce", "rdma"})
  void callersOnSeveralLoopsStayApart(String scheme) throws Exception {
    LinkRig.Served served = rig.echoAt(service(scheme, "&loops=2"));
    List<LinkProbe> callers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      callers.add(rig.connect(caller(served.address(), "")));
    }
    for (int id = 1; id <= 3; id++) {
      for (int i = 0; i < callers.size(); i++) {
        callers.get(i).send(Frames.of(scheme, id, 100 + i));
      }
      for (int i = 0; i < callers.size(); i++) {
        assertThat(callers.get(i).take()).isEqualTo(Frames.of(scheme, id, 100 + i));
      }
    }
    assertThat(callers.get(0).link.peer().transport()).isEqualTo(scheme);
    assertThat(served.nextLink().link.peer().address()).startsWith(scheme + "://");
  }
}
