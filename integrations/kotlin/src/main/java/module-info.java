import org.jspecify.annotations.NullMarked;

/** Lets interfaces be written in Kotlin. It has no API: being present is enough. */
@NullMarked
module io.ringcall.kotlin {
  requires io.ringcall;
  requires kotlin.stdlib;
  requires kotlin.reflect;
  requires kotlinx.coroutines.core;
  requires kotlinx.coroutines.reactive;
  requires kotlinx.coroutines.reactor;

  provides io.ringcall.internal.types.Language with
      io.ringcall.kotlin.internal.KotlinLanguage;
}
