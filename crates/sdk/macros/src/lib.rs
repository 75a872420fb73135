//! The `#[tool]` and `#[record]` attributes. Use them through `neutron-sdk`.

mod record;
mod tool;

use syn::{Error, ItemFn, ItemStruct};

/// Makes a function a tool. Its doc comment is the description, and its parameters, with their doc
/// comments and `serde` and `schemars` attributes, are the arguments. A `&Caller` parameter is
/// filled in instead. It returns a value, or a `Result` with a `Refusal`.
///
/// Say `read` or `write`, and optionally `name = "…"`. Any other word calls the `Tool` method of
/// that name: `listed`, `route = "GET /api/…"`, `wire = "reason"`. The attribute may be repeated.
#[proc_macro_attribute]
pub fn tool(
    options: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    let function = syn::parse_macro_input!(item as ItemFn);
    tool::expand(options.into(), function).unwrap_or_else(Error::into_compile_error).into()
}

/// Makes a struct a row of a table, whose key is its field `id`: `#[record(memory = 1, most = 10_000)]`.
///
/// On a field, `#[words]` makes it searchable, and the first such is the record's title. `#[index]` gives a
/// list, `by_FIELD(&value)`. So does `#[index(Other)]`, for the id of an `Other` that this belongs to.
#[proc_macro_attribute]
pub fn record(
    options: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    let record = syn::parse_macro_input!(item as ItemStruct);
    record::expand(options.into(), record).unwrap_or_else(Error::into_compile_error).into()
}
