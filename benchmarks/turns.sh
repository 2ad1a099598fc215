#!/usr/bin/env bash
# How every suite warms up. A machine's speed drifts, and a virtual one's cores move, so compared rows take turns.
#
# TURN is a function that lets the row in its argument take one turn, and sets "rate" to a whole number.
# jvms[ROW] lists the row's processes: each is the `timeout` whose child is a JVM.

readonly FLAT_PERCENT=3 COMPILING_PERCENT=3 MAX_WARMUP_SECONDS=120 MAX_REST_SECONDS=3
jvms=() rate=0

# take_turns TURN ROUNDS ROW...
take_turns() {
  local round row
  for ((round = 0; round < $2; round++)); do
    for row in "${@:3}"; do "$1" "$row"; done
  done
}

# threads_of ROW NAME_PATTERN: prints the folder in /proc of each such thread of the row's JVMs.
threads_of() {
  local pid
  for pid in ${jvms[$1]}; do grep -slE "$2" "/proc/$(pgrep -P "$pid")"/task/*/comm | sed 's/.comm$//' || true; done
}

# cpu_time THREAD...: sets "cpu_us" to the time for which those threads have run.
cpu_time() {
  local thread ns
  cpu_us=0
  for thread; do ! read -r ns _ 2>/dev/null <"$thread/schedstat" || cpu_us=$((cpu_us + ns / 1000)); done
}

# warm_up TURN WINDOW ROW...: the rows take turns until each has been flat. A row is flat when its last WINDOW turns
# were hardly faster than the WINDOW before them, and its JIT compilers hardly ran during them.
warm_up() {
  local turn=$1 window=$2 row cold=$(($# - 2)) started before was now
  local -a is_warm=() compilers=() turns=() last_turn=()
  local -A rates=() compiling=() elapsed=() # By ROW,N: the totals of the row's first N turns.
  for row in "${@:3}"; do compilers[row]=$(threads_of "$row" '^C[12] Compiler'); done
  while ((cold)); do
    for row in "${@:3}"; do
      # A warm row rests, but not for so long that its two ends would give each other up.
      ((!is_warm[row] || SECONDS - last_turn[row] >= MAX_REST_SECONDS)) || continue
      # shellcheck disable=SC2086 # A list of folders.
      { cpu_time ${compilers[row]}; before=$cpu_us started=${EPOCHREALTIME/[.,]/}; "$turn" "$row"; cpu_time ${compilers[row]}; }
      last_turn[row]=$SECONDS
      was=$row,$((turns[row]++))
      now=$row,${turns[row]}
      rates[$now]=$((${rates[$was]-0} + rate))
      compiling[$now]=$((${compiling[$was]-0} + cpu_us - before))
      elapsed[$now]=$((${elapsed[$was]-0} + ${EPOCHREALTIME/[.,]/} - started))
      if ((!is_warm[row])) && is_flat "$row"; then is_warm[row]=1 cold=$((cold - 1)); fi
    done
  done
  echo "# seconds of warming up:$(for row in "${@:3}"; do printf ' %d' $((${elapsed[$row,${turns[row]}]} / 1000000)); done)" >&2
}

# is_flat ROW: a part of warm_up, whose totals it reads.
is_flat() {
  local count=${turns[$1]}
  local now=$1,$count middle=$1,$((count - window)) start=$1,$((count - 2 * window))
  if ((${elapsed[$now]} > MAX_WARMUP_SECONDS * 1000000)); then
    echo "$0: row $(($1 + 1)) was not flat after $MAX_WARMUP_SECONDS s; is the machine busy?" >&2
    exit 1
  fi
  ((count >= 2 * window)) || return 1
  (((${rates[$now]} - ${rates[$middle]}) * 100 <= (${rates[$middle]} - ${rates[$start]-0}) * (100 + FLAT_PERCENT) &&
    (${compiling[$now]} - ${compiling[$middle]}) * 100 <= (${elapsed[$now]} - ${elapsed[$middle]}) * COMPILING_PERCENT))
}
