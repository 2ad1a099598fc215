#!/bin/sh
# Builds the library that seals shared buffers, or says why it cannot and lets the build go on.
#
#   build.sh JAVA_HOME GENERATED_HEADERS OUTPUT [COMPILER_FLAG...]
set -eu

java_home=$1 headers=$2 output=$3
shift 3
cc=${CC:-cc}

if ! command -v "$cc" >/dev/null || [ ! -f "$java_home/include/jni.h" ]; then
  echo "Building without sealed buffers: they need a C compiler (Debian: gcc) and the JDK's jni.h." >&2
  rm -f "$output"
  exit 0
fi

mkdir -p "$(dirname "$output")"
"$cc" -std=gnu11 -O2 -g -Wall -Wextra -Wno-unused-parameter -Werror -shared -fPIC -fvisibility=hidden \
  -fstack-protector-strong -Wl,-z,relro,-z,now,-z,defs \
  -I"$java_home/include" -I"$java_home/include/linux" -I"$headers" \
  "$@" -o "$output" "$(dirname "$0")/seal.c"
