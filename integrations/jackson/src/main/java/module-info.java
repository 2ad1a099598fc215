import org.jspecify.annotations.NullMarked;

/** Codecs that carry values as JSON, with Jackson 2 or 3. */
@NullMarked
module io.ringcall.jackson {
  requires transitive io.ringcall;
  requires static com.fasterxml.jackson.databind;
  requires static tools.jackson.databind;

  exports io.ringcall.jackson;
}
