#!/usr/bin/env bash
# Starts the two processes of each row of rows.txt, and lets one row run at a time. Source it after common.sh.

# shellcheck source-path=SCRIPTDIR source=turns.sh
source turns.sh

launched=() inputs=() outputs=() dirs=() # One element for each row.
leaders=()                               # Each timeout leads a group of processes, with its JVM.

clean_up() {
  local pid
  for pid in "${leaders[@]}"; do
    { kill -KILL -- "-$pid" && wait "$pid"; } 2>/dev/null || true
  done
  rm -rf "${dirs[@]}"
}
trap clean_up EXIT
give_up() { echo "$0: $1 FAILED or timed out" >&2; exit 1; }

# launch NAME SIZE IN_FLIGHT,... split|none SECONDS: both processes end after SECONDS even if this script is killed.
launch() {
  local module class variant address dir input output pin_server=() pin_client=() command=("$java" "${jvm[@]}")
  read -r _ module class variant _ < <(grep "^$1 " rows.txt)
  [[ $4 == none ]] || pin_server=(taskset -c 0) pin_client=(taskset -c 1)
  dir=$(mktemp -d "${SHM_DIR:-/dev/shm}/echo.XXXXXX")
  dirs+=("$dir")
  case $variant in
    roce*) command=(env "MEMORY_VERBS_DIR=$dir" "${command[@]}" "-Dringcall.verbs.library=$PWD/target/libmemory-verbs.so") ;;
    tls*)
      openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost \
        -addext subjectAltName=DNS:localhost,IP:127.0.0.1 -keyout "$dir/key.pem" -out "$dir/certificate.pem" 2>/dev/null ||
        give_up "openssl, for $1," ;;
  esac
  command+=(-cp "$(classpath "$module")" io.ringcall.benchmarks.{Main,"$class"} "$variant" "$dir" "$2")
  mkfifo "$dir"/{address,input,output}
  timeout -k 2 "$5" "${pin_server[@]}" "${command[@]}" server >"$dir/address" &
  leaders+=($!)
  read -r address <"$dir/address" || give_up "$1"
  timeout -k 2 "$5" "${pin_client[@]}" "${command[@]}" client "$address" "$3" <"$dir/input" >"$dir/output" &
  jvms+=("${leaders[-1]} $!") leaders+=($!)
  exec {input}>"$dir/input" {output}<"$dir/output"
  launched+=("$1") inputs+=("$input") outputs+=("$output")
}

signal() { kill "-$1" -- "-${jvms[$2]% *}" "-${jvms[$2]#* }"; }

# A client starts beside the next row's server, so only now must each be ready.
stop_when_ready() {
  local row
  for row in "${!jvms[@]}"; do read -r -u "${outputs[row]}" _ || give_up "${launched[row]}"; done
  for row in "${!jvms[@]}"; do signal STOP "$row"; done
}

# tell ROW COMMAND...: lets the row run until its client has answered each command, and sets "answer" to the last.
tell() {
  local command
  signal CONT "$1" || give_up "${launched[$1]}"
  for command in "${@:2}"; do
    # shellcheck disable=SC2034 # For the caller.
    { echo "$command" >&"${inputs[$1]}" && read -r -t 60 -u "${outputs[$1]}" answer; } || give_up "${launched[$1]}"
  done
  signal STOP "$1"
}
