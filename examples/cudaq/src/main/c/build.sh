#!/bin/sh
# Builds dispatcher.c and workers.c for host threads and for CUDA, each where its compiler exists.
#
#   build.sh JAVA_HOME OUTPUT_FOLDER
set -eu

include=$1/include output=$2
sources=$(dirname "$0")
cc=${CC:-cc} nvcc=${NVCC:-nvcc}

if ! command -v "$cc" >/dev/null || [ ! -f "$include/jni.h" ]; then
  echo "Building without the example dispatcher and workers: they need a C compiler and $include/jni.h." >&2
  exit 0
fi
mkdir -p "$output"
for name in dispatcher workers; do
  "$cc" -std=gnu11 -O2 -Wall -Wextra -Werror -shared -fPIC -pthread \
    -I"$include" -I"$include/linux" -o "$output/lib$name-host.so" "$sources/$name.c"
done

command -v "$nvcc" >/dev/null || exit 0
for name in dispatcher workers; do
  library=$output/lib$name-cuda.so
  [ ! -f "$library" ] || [ -n "$(find "$sources" -type f -newer "$library")" ] || continue
  if ! "$nvcc" -x cu -O2 -shared -Werror all-warnings -Xcompiler -fPIC,-Wall,-Wextra,-Werror \
    -I"$include" -I"$include/linux" -o "$library" "$sources/$name.c"; then
    # The fault is ours only if nvcc can build something else.
    if "$nvcc" -x cu -shared -Xcompiler -fPIC -o "$library" /dev/null 2>/dev/null; then
      rm -f "$library"
      exit 1
    fi
    echo "Building without the CUDA kernel and graphs: $nvcc does not work here." >&2
    exit 0
  fi
done
