#!/usr/bin/env bash
# What the suites of `run` share. Source it from the benchmarks folder.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
jdk=$("$java" -XshowSettings:properties -version 2>&1 | awk '$1 == "java.specification.version" { print $3 }')
jvm=(-Xms512m -Xmx512m -XX:+AlwaysPreTouch -XX:+UseSerialGC -XX:ActiveProcessorCount=2 -XX:-UsePerfData
  -Djava.net.preferIPv4Stack=true -Dagrona.disable.bounds.checks=true
  --add-opens=java.base/{jdk.internal.misc,java.nio,sun.nio.ch,java.util.zip}"=ALL-UNNAMED"
  -D{,io.grpc.netty.shaded.}io.netty.{leakDetection.level=disabled,tryReflectionSetAccessible=true}
  -D{,io.grpc.netty.shaded.}io.netty.buffer.{checkAccessible,checkBounds}"=false")
((jdk < 24)) || jvm+=(--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow)
read -ra extra <<<"${JAVA_OPTS-}"
jvm+=("${extra[@]}")

classpath() { echo "$1/target/classes:$(<"$1/target/classpath")"; }

# start SECONDS COMMAND...: runs a server for at most that long. Its output comes from next_line.
servers=()
start() {
  exec {output}< <(exec timeout -k 2 "$@")
  servers=($! "${servers[@]}") # stopped newest first, so that none outlives what it calls
}
next_line() { local line; read -r line <&"$output" && echo "$line"; }
stop_servers() {
  local pid
  for pid in "${servers[@]}"; do kill "$pid" 2>/dev/null || true; wait "$pid" 2>/dev/null || true; done
  servers=()
}
trap stop_servers EXIT
trap 'exit 130' INT TERM

row() { local IFS=$'\t'; echo "$*"; }
