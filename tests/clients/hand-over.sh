#!/usr/bin/env bash
# The conformance suite's "client": hands its scenario to the test on port $1, and waits for it.
exec 3<>"/dev/tcp/127.0.0.1/$1"
printf '%s %s %s\n' "$MCP_CONFORMANCE_SCENARIO" "$2" "${MCP_CONFORMANCE_CONTEXT-null}" >&3
read -r _ <&3
