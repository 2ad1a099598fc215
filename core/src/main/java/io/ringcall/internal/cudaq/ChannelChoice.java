package io.ringcall.internal.cudaq;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A channel as the user wrote it.
 *
 * @param source the flag or the environment variable that gave it
 */
public record ChannelChoice(String source, String text) {
  /** Stands for every device that is not named. */
  static final int ANY_DEVICE = -1;

  private static final Pattern FOR_DEVICE = Pattern.compile("([^=:]*)=(.*)", Pattern.DOTALL);

  /** Reads a list such as {@code host-dispatch,1=udp,2=tcp://a:1,b:1?slots=8}, by device id. */
  static Map<Integer, ChannelChoice> parseList(String source, String list) {
    Map<Integer, ChannelChoice> choices = new HashMap<>();
    for (String item : items(list)) {
      Matcher forDevice = FOR_DEVICE.matcher(item);
      if (!forDevice.matches()) {
        choices.put(ANY_DEVICE, new ChannelChoice(source, item));
        continue;
      }
      long id = Decimal.parse(forDevice.group(1));
      ChannelChoice choice = new ChannelChoice(source, forDevice.group(2));
      if (id < 0 || id > Integer.MAX_VALUE) {
        throw new ChannelChoice(source, item)
            .refusal("an item is CHANNEL or ID=CHANNEL, with ID from 0 to " + Integer.MAX_VALUE);
      }
      if (Channel.of(choice.text) == Channel.OFF) {
        throw new ChannelChoice(source, item)
            .refusal("only the default can be off, not one device; " + Channel.choices());
      }
      choices.put((int) id, choice);
    }
    return choices;
  }

  /**
   * What kind of channel it is.
   *
   * @throws IllegalArgumentException listing the valid ones
   */
  public Channel channel() {
    Channel channel = Channel.of(text);
    if (channel == null) {
      throw refusal("unknown channel; " + Channel.choices());
    }
    return channel;
  }

  public IllegalArgumentException refusal(String why) {
    return new IllegalArgumentException(this + ": " + why);
  }

  boolean isSameAs(ChannelChoice other) {
    return channel() == other.channel()
        && (channel() != Channel.ADDRESS || text.equals(other.text));
  }

  @Override
  public String toString() {
    return source + "=" + text;
  }

  private static List<String> items(String list) {
    List<String> items = new ArrayList<>();
    for (String piece : list.split(",", -1)) {
      int last = items.size() - 1;
      if (last >= 0 && continuesAddress(items.get(last), piece.strip())) {
        items.set(last, items.get(last) + "," + piece.strip());
      } else {
        items.add(piece.strip());
      }
    }
    return items;
  }

  // An address has commas of its own: between its replicas, and inside an option's value.
  private static boolean continuesAddress(String item, String piece) {
    int schemeEnd = item.indexOf("://");
    if (schemeEnd < 0 || piece.matches("(?s)\\d+=.*")) {
      return false;
    }
    String scheme = item.substring(item.lastIndexOf('=', schemeEnd) + 1, schemeEnd);
    return Channel.of(piece) == null || (!item.contains("?") && piece.startsWith(scheme + "://"));
  }
}
