package io.ringcall.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LinkProgressTest {
  private static final int BEATS_ALLOWED = 8;

  private final LinkProgress progress = new LinkProgress();
  private long sent;
  private int read;

  @Test
  void aPeerThatKeepsUpHasNoExcuse() {
    beats(20, 100, 100);

    assertThat(progress.isCatchingUp(BEATS_ALLOWED)).isFalse();
  }

  @Test
  void aPeerThatReadsSlowlyIsCatchingUpUntilItStops() {
    sent = 2000;
    beats(20, 0, 10);
    assertThat(progress.isCatchingUp(BEATS_ALLOWED)).isTrue();

    beats(BEATS_ALLOWED, 0, 0);
    assertThat(progress.isCatchingUp(BEATS_ALLOWED)).isFalse();
  }

  @Test
  void aClaimToHaveReadWhatWasNeverSentIsNoProgress() {
    progress.onPeerRead(6, 5);
    assertThat(progress.movedSinceLastBeat()).isFalse();

    progress.onPeerRead(5, 5);
    assertThat(progress.movedSinceLastBeat()).isTrue();
  }

  @Test
  void piecesShowProgressAlsoOfAPeerThatReportsNone() {
    progress.onPiece();
    progress.onBeat(1000);

    assertThat(progress.isCatchingUp(BEATS_ALLOWED)).isTrue();
  }

  private void beats(int count, int sentEach, int readEach) {
    for (int i = 0; i < count; i++) {
      sent += sentEach;
      read += readEach;
      progress.onPeerRead(read, sent);
      progress.onBeat(sent);
    }
  }
}
