#!/bin/sh
# Builds dispatcher.c as a host thread and as a CUDA kernel, each where its compiler exists.
#
#   build.sh JAVA_HOME OUTPUT_FOLDER
set -eu

include=$1/include output=$2
source=$(dirname "$0")/dispatcher.c
cc=${CC:-cc} nvcc=${NVCC:-nvcc}

if ! command -v "$cc" >/dev/null || [ ! -f "$include/jni.h" ]; then
  echo "Building without the example dispatcher: it needs a C compiler and $include/jni.h." >&2
  exit 0
fi
mkdir -p "$output"
"$cc" -std=gnu11 -O2 -Wall -Wextra -Werror -shared -fPIC -pthread \
  -I"$include" -I"$include/linux" -o "$output/libdispatcher-host.so" "$source"

kernel=$output/libdispatcher-cuda.so
command -v "$nvcc" >/dev/null || exit 0
[ ! -f "$kernel" ] || [ -n "$(find "$source" "$0" -newer "$kernel")" ] || exit 0
if ! "$nvcc" -x cu -O2 -shared -Werror all-warnings -Xcompiler -fPIC,-Wall,-Wextra,-Werror \
  -I"$include" -I"$include/linux" -o "$kernel" "$source"; then
  # The fault is ours only if nvcc can build something else.
  if "$nvcc" -x cu -shared -Xcompiler -fPIC -o "$kernel" /dev/null 2>/dev/null; then
    rm -f "$kernel"
    exit 1
  fi
  echo "Building without the CUDA kernel: $nvcc does not work here." >&2
fi
