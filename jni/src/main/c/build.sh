#!/bin/sh
# Builds the shim for this machine, or says why it cannot and lets the rest of the build go on.
#
#   build.sh JAVA_HOME GENERATED_HEADERS OUTPUT [COMPILER_FLAG...]
set -eu

java_home=$1 headers=$2 output=$3
shift 3
sources=$(dirname "$0")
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

# glibc 2.34 moved dlopen and gave it a new version, which older systems lack. A shim that is linked
# against an empty libdl with the first version loads on both.
stub=$(mktemp -d)
trap 'rm -rf "$stub"' EXIT
case $("$cc" -dumpmachine) in
x86_64-*linux-gnu | x86_64-redhat-linux | x86_64-suse-linux) first=GLIBC_2.2.5 ;;
aarch64-*linux-gnu | aarch64-redhat-linux | aarch64-suse-linux) first=GLIBC_2.17 ;;
*) first= ;;
esac
if [ -n "$first" ]; then
  echo "$first { global: dl*; local: *; };" >"$stub/versions"
  printf 'void %s(void) {}\n' dlopen dlsym dlvsym dlerror |
    "$cc" -shared -fPIC -nostdlib -Wl,-soname,libdl.so.2,--version-script="$stub/versions" -o "$stub/libdl.so" -x c -
fi

mkdir -p "$(dirname "$output")"
"$cc" -std=gnu11 -O2 -g -Wall -Wextra -Werror -shared -fPIC -fvisibility=hidden \
  -fno-omit-frame-pointer -fstack-protector-strong -Wl,-z,relro,-z,now,-z,defs \
  -I"$java_home/include" -I"$java_home/include/linux" -I"$headers" \
  "$@" -o "$output" "$sources"/*.c -L"$stub" -ldl
