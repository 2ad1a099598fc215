#!/bin/sh
# Builds the shim for this machine, or says why it cannot and lets the rest of the build go on.
#
#   build.sh JAVA_HOME GENERATED_HEADERS OUTPUT [COMPILER_FLAG...]
set -eu

java_home=$1 headers=$2 output=$3
shift 3
source=$(dirname "$0")/shim.c
cc=${CC:-cc}

skip() {
  echo "Building without RDMA: $1." >&2
  rm -f "$output"
  exit 0
}

command -v "$cc" >/dev/null || skip "there is no C compiler (Debian: gcc)"
[ -f "$java_home/include/jni.h" ] || skip "$java_home has no include/jni.h"
printf '#include <infiniband/verbs.h>\nstruct ibv_gid_entry entry;\n' |
  "$cc" -fsyntax-only -x c - 2>/dev/null ||
  skip "the headers of libibverbs 32 or later are missing (Debian: libibverbs-dev)"

mkdir -p "$(dirname "$output")"
"$cc" -std=gnu11 -O2 -g -Wall -Wextra -Werror -shared -fPIC -fvisibility=hidden \
  -fno-omit-frame-pointer -fstack-protector-strong -Wl,-z,relro,-z,now,-z,defs \
  -I"$java_home/include" -I"$java_home/include/linux" -I"$headers" \
  "$@" -o "$output" "$source" -ldl
