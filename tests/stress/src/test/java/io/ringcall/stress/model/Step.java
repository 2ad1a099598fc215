package io.ringcall.stress.model;

import io.ringcall.stress.model.Setting.Weather;

/**
 * One thing that happens in a run of the model. Any step is valid at any time, so that a failing
 * run can be shrunk: one that has nothing to act on does nothing.
 *
 * @param which picks among the links, subscribers, handlers or servers, or the ways to call
 * @param amount picks a size, a count or a time
 */
record Step(Kind kind, int which, int amount) {
  enum Kind {
    CALL_NOW(4, Weather.CALM),
    CALL_LATER(8, Weather.CALM),
    FIRE_AND_FORGET(3, Weather.CALM),
    CALL_EACH(2, Weather.CALM),
    STREAM(5, Weather.CALM),
    STREAM_ARGUMENT(3, Weather.CALM),
    TWO_WAY(4, Weather.CALM),
    FEED(5, Weather.CALM),
    TAKE(7, Weather.CALM),
    REQUEST(5, Weather.CALM),
    CANCEL(5, Weather.CALM),
    REPLY(8, Weather.CALM),
    CARRY(10, Weather.CALM),
    TURN_CALLER(5, Weather.CALM),
    TURN_SERVICE(5, Weather.CALM),
    ROUND_TRIP(10, Weather.CALM),
    SETTLE(3, Weather.CALM),
    JAM(1, Weather.CALM),
    UNJAM(2, Weather.CALM),
    WAIT(3, Weather.ROLLING),
    RESTART(2, Weather.ROLLING),
    STALL(3, Weather.STORMY),
    LOSE(3, Weather.STORMY),
    CUT(1, Weather.STORMY),
    CRASH(1, Weather.STORMY),
    CLOSE(1, Weather.STORMY);

    final int weight;
    final Weather mildestWeather;

    Kind(int weight, Weather mildestWeather) {
      this.weight = weight;
      this.mildestWeather = mildestWeather;
    }
  }

  @Override
  public String toString() {
    return kind + "(" + which + ", " + amount + ")";
  }
}
