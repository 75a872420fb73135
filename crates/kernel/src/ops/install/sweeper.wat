;; Replaces a removed app. `sweep` passes its argument on to `deposit_cycles`, with every cycle that
;; the platform lets it attach.
(module
  (import "ic0" "msg_caller_size" (func $caller_size (result i32)))
  (import "ic0" "msg_caller_copy" (func $caller_copy (param i32 i32 i32)))
  (import "ic0" "is_controller" (func $is_controller (param i32 i32) (result i32)))
  (import "ic0" "msg_arg_data_size" (func $arg_size (result i32)))
  (import "ic0" "msg_arg_data_copy" (func $arg_copy (param i32 i32 i32)))
  (import "ic0" "canister_liquid_cycle_balance128" (func $liquid_balance (param i32)))
  (import "ic0" "cost_call" (func $cost_call (param i64 i64 i32)))
  (import "ic0" "call_new" (func $call_new (param i32 i32 i32 i32 i32 i32 i32 i32)))
  (import "ic0" "call_data_append" (func $call_data_append (param i32 i32)))
  (import "ic0" "call_cycles_add128" (func $call_cycles_add (param i64 i64)))
  (import "ic0" "call_perform" (func $call_perform (result i32)))
  (import "ic0" "msg_reply" (func $reply))

  ;; 0: the method's name. 16: the balance. 32: the call's price. 48: the caller, then the argument.
  (memory 1)
  (data (i32.const 0) "deposit_cycles")

  (table funcref (elem $deposited $refused))
  (func $deposited (param i32) (call $reply))
  (func $refused (param i32) unreachable)

  (func (export "canister_update sweep")
    (call $caller_copy (i32.const 48) (i32.const 0) (call $caller_size))
    (if (i32.eqz (call $is_controller (i32.const 48) (call $caller_size))) (then unreachable))

    (call $liquid_balance (i32.const 16))
    (call $cost_call (i64.const 14) (i64.extend_i32_u (call $arg_size)) (i32.const 32))
    (call $call_new
      (i32.const 0) (i32.const 0) ;; The management canister's id is empty.
      (i32.const 0) (i32.const 14)
      (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 0))
    (call $arg_copy (i32.const 48) (i32.const 0) (call $arg_size))
    (call $call_data_append (i32.const 48) (call $arg_size))
    ;; The high half borrows when the low half is less than the price. 1 M is slack for the queue.
    (i64.store (i32.const 32) (i64.add (i64.load (i32.const 32)) (i64.const 1_000_000)))
    (call $call_cycles_add
      (i64.sub
        (i64.load (i32.const 24))
        (i64.extend_i32_u (i64.lt_u (i64.load (i32.const 16)) (i64.load (i32.const 32)))))
      (i64.sub (i64.load (i32.const 16)) (i64.load (i32.const 32))))
    (if (call $call_perform) (then unreachable)))

  (func (export "canister_inspect_message")))
