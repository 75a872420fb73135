//! The few things that native functions keep doing with Lua's stack.

use lua_types::{LuaError, LuaValue, closure::LuaClosure};
use lua_vm::{api, state::LuaState};

/// How many results a native function left on the stack.
pub type Returns = Result<usize, LuaError>;
pub type Native = fn(&mut LuaState) -> Returns;

pub trait Stack {
    fn at(&self, index: i32) -> LuaValue;
    fn upvalue(&self, number: i32) -> LuaValue;
    fn replace_at(&mut self, index: i32, value: LuaValue);
    /// The argument at `index`, which must be text or a number.
    fn text(&mut self, index: i32) -> Result<String, LuaError>;
    /// An error that begins with the caller's line.
    fn fault(&self, message: impl Into<String>) -> LuaError;
    /// Pushes `value` as the only result.
    fn returns(&mut self, value: LuaValue) -> Returns;
    fn returns_text(&mut self, text: impl AsRef<[u8]>) -> Returns;
    /// Adds `functions` to the table on top.
    fn define(&mut self, functions: &[(&str, Native)]) -> Result<(), LuaError>;
    /// Pushes a new table of `functions`.
    fn library(&mut self, functions: &[(&str, Native)]) -> Returns;
    /// Replaces functions of the table on top by wrappers, which reach them as [`Self::wrapped`].
    fn wrap(&mut self, wrappers: &[(&str, Native)]) -> Result<(), LuaError>;
    fn wrapped(&mut self) -> Returns;
    /// Pushes this VM's metatable called `name`, which scripts can neither read nor change.
    fn metatable(&mut self, name: &str, methods: &[(&str, Native)]) -> Result<(), LuaError>;
}

impl Stack for LuaState {
    fn at(&self, index: i32) -> LuaValue {
        let slot = self.current_call_info().func + api::abs_index(self, index);
        if slot.0 < self.top.0 { self.get_at(slot) } else { LuaValue::Nil }
    }

    fn upvalue(&self, number: i32) -> LuaValue {
        match self.get_at(self.current_call_info().func) {
            LuaValue::Function(LuaClosure::C(closure)) => {
                closure.upvalues.borrow()[number as usize - 1]
            }
            _ => LuaValue::Nil,
        }
    }

    fn replace_at(&mut self, index: i32, value: LuaValue) {
        self.push(value);
        api::copy(self, -1, index);
        self.pop();
    }

    fn text(&mut self, index: i32) -> Result<String, LuaError> {
        String::from_utf8(self.check_arg_string(index)?)
            .map_err(|_| lua_vm::debug::arg_error_impl(self, index, b"not valid UTF-8"))
    }

    fn fault(&self, message: impl Into<String>) -> LuaError {
        lua_vm::debug::c_api_runtime(self, message.into().into_bytes())
    }

    fn returns(&mut self, value: LuaValue) -> Returns {
        self.push(value);
        Ok(1)
    }

    fn returns_text(&mut self, text: impl AsRef<[u8]>) -> Returns {
        self.push_string(text.as_ref())?;
        Ok(1)
    }

    fn define(&mut self, functions: &[(&str, Native)]) -> Result<(), LuaError> {
        functions.iter().try_for_each(|&(name, function)| {
            api::push_cclosure(self, function, 0)?;
            api::set_field(self, -2, name.as_bytes())
        })
    }

    fn library(&mut self, functions: &[(&str, Native)]) -> Returns {
        self.create_table(0, functions.len() as i32)?;
        self.define(functions)?;
        Ok(1)
    }

    fn wrap(&mut self, wrappers: &[(&str, Native)]) -> Result<(), LuaError> {
        wrappers.iter().try_for_each(|&(name, wrapper)| {
            api::get_field(self, -1, name.as_bytes())?;
            api::push_cclosure(self, wrapper, 1)?;
            api::set_field(self, -2, name.as_bytes())
        })
    }

    /// Runs in the wrapper's own frame, so errors name the function as the script did.
    fn wrapped(&mut self) -> Returns {
        let LuaValue::Function(LuaClosure::LightC(index)) = self.upvalue(1) else {
            unreachable!("only plain native functions are wrapped");
        };
        let function = self.global().c_functions[index].clone();
        function.call(self)
    }

    fn metatable(&mut self, name: &str, methods: &[(&str, Native)]) -> Result<(), LuaError> {
        if self.new_metatable(name.as_bytes())? {
            self.define(methods)?;
            self.push_string(name.as_bytes())?;
            api::set_field(self, -2, b"__metatable")?;
        }
        Ok(())
    }
}
