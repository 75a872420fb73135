//! Plain Candid functions: the `func`s of a manifest.

use std::future::ready;

use candid::{
    CandidType, DecoderConfig,
    types::{FuncMode, Function as Signature, Type, TypeInner, internal::TypeContainer},
    utils::ArgumentDecoder,
};
use ic_cdk::{
    api::{msg_arg_data, msg_reject, msg_reply},
    futures::{internals, spawn},
};
use neutron_protocol::{
    AppId,
    dispatch::{Answer, Dispatch},
    names::{TOOLS_QUERY, TOOLS_UPDATE},
};
use serde::de::DeserializeOwned;

use crate::serve::comes_from_kernel;

/// Tells the two forms of [`Function`] apart.
pub struct Immediate;
pub struct Awaiting;

/// A `fn` or an `async fn` whose parameters and result are Candid types.
#[diagnostic::on_unimplemented(
    message = "this cannot be one of an app's queries or updates",
    note = "it takes up to eight owned Candid values and returns one; a query is not `async`"
)]
pub trait Function<Arguments, Form>: 'static {
    type Output: CandidType;

    fn run(self, arguments: Arguments) -> impl Future<Output = Self::Output>;
}

/// The parameters of a [`Function`].
pub trait Parameters: for<'a> ArgumentDecoder<'a> + 'static {
    fn types(known: &mut TypeContainer) -> Vec<Type>;
}

macro_rules! functions_of {
    ($($value:ident: $type:ident),*) => {
        impl<$($type: CandidType + DeserializeOwned + 'static),*> Parameters for ($($type,)*) {
            fn types(_known: &mut TypeContainer) -> Vec<Type> {
                vec![$(_known.add::<$type>()),*]
            }
        }

        impl<Run, Out: CandidType, $($type),*> Function<($($type,)*), Immediate> for Run
        where
            Run: Fn($($type),*) -> Out + 'static,
        {
            type Output = Out;

            fn run(self, ($($value,)*): ($($type,)*)) -> impl Future<Output = Out> {
                ready(self($($value),*))
            }
        }

        impl<Run, Out: Future<Output: CandidType>, $($type),*> Function<($($type,)*), Awaiting> for Run
        where
            Run: Fn($($type),*) -> Out + 'static,
        {
            type Output = Out::Output;

            fn run(self, ($($value,)*): ($($type,)*)) -> impl Future<Output = Out::Output> {
                self($($value),*)
            }
        }
    };
}

macro_rules! functions_of_up_to {
    () => { functions_of!(); };
    ($value:ident: $type:ident $(, $values:ident: $types:ident)*) => {
        functions_of!($value: $type $(, $values: $types)*);
        functions_of_up_to!($($values: $types),*);
    };
}

functions_of_up_to!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H);

pub fn query<P: Parameters>(function: impl Function<P, Immediate>) {
    internals::in_query_executor_context(|| answer(function));
}

pub fn update<P: Parameters, Form: 'static>(function: impl Function<P, Form>) {
    internals::in_executor_context(|| answer(function));
}

fn answer<P: Parameters, Form: 'static>(function: impl Function<P, Form>) {
    if !comes_from_kernel() {
        return;
    }
    let mut quota = DecoderConfig::new();
    quota.set_skipping_quota(10_000).set_full_error_message(false);
    match candid::utils::decode_args_with_config(&msg_arg_data(), &quota) {
        Err(fault) => msg_reject(format!("the arguments are not this function's: {fault}")),
        Ok(arguments) => spawn(async move {
            let result = function.run(arguments).await;
            msg_reply(candid::encode_one(result).expect("a Candid value always encodes"));
        }),
    }
}

/// The app's Candid service, under the names that it exports.
pub struct Interface {
    app: AppId,
    types: TypeContainer,
    methods: Vec<(String, Type)>,
}

impl Interface {
    pub fn of_tools(app: &str) -> Self {
        let app = app.parse().expect("`app!` checks the id as it compiles");
        let tools = |_: Dispatch| Answer::default();
        Self { app, types: TypeContainer::new(), methods: Vec::new() }
            .query(TOOLS_QUERY, tools)
            .update(TOOLS_UPDATE, tools)
    }

    pub fn query<P: Parameters, F: Function<P, Immediate>>(self, name: &str, _: F) -> Self {
        self.with::<P, F::Output>(name, vec![FuncMode::Query])
    }

    pub fn update<P: Parameters, Form, F: Function<P, Form>>(self, name: &str, _: F) -> Self {
        self.with::<P, F::Output>(name, Vec::new())
    }

    fn with<P: Parameters, Out: CandidType>(mut self, name: &str, modes: Vec<FuncMode>) -> Self {
        let (args, rets) = (P::types(&mut self.types), vec![self.types.add::<Out>()]);
        let signature = TypeInner::Func(Signature { modes, args, rets });
        self.methods.push((self.app.physical_name(name), signature.into()));
        self
    }

    pub fn text(mut self) -> String {
        self.methods.sort_by(|(one, _), (other, _)| one.cmp(other));
        let service = TypeInner::Service(self.methods).into();
        candid::pretty::candid::compile(&self.types.env, &Some(service))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interface_has_each_function_under_its_physical_name() {
        async fn add(_: u32, _: Option<String>) -> Vec<u8> {
            Vec::new()
        }
        let text = Interface::of_tools("shop").query("total", || 1_u64).update("add", add).text();
        for method in [
            "app_shop__add : (nat32, opt text) -> (blob);",
            "app_shop__tools_update : (Dispatch) -> (Answer);",
            "app_shop__total : () -> (nat64) query",
        ] {
            assert!(text.contains(method), "{text}");
        }
    }
}
