//! The `#[tool]` attribute.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{
    Error, Expr, FnArg, ItemFn, Meta, Pat, ReturnType, Token, Type, ext::IdentExt, parse::Parser,
    punctuated::Punctuated,
};

pub fn expand(options: TokenStream, mut function: ItemFn) -> syn::Result<TokenStream> {
    let Options { reads, name, settings } = Options::take(options, &mut function)?;
    let Parameters { fields, values } = Parameters::take(&mut function)?;
    let description = description(&function)?;

    let (visibility, ident) = (&function.vis, &function.sig.ident);
    let name = name.unwrap_or_else(|| ident.unraw().to_string().into_token_stream());
    let mut call = quote!(#ident(#(#values),*));
    if function.sig.asyncness.is_some() {
        call = quote!(#call.await);
    }
    if !returns_result(&function) {
        call = quote!(::core::result::Result::Ok(#call));
    }
    let (constructor, body) = match (reads, function.sig.asyncness) {
        (true, Some(_)) => (quote!(read_async), quote!(async move { #call })),
        (true, None) => (quote!(read), call),
        (false, None) => (quote!(write), call),
        (false, Some(_)) => (quote!(write_async), quote!(async move { #call })),
    };

    // Types and functions have separate namespaces, so the arguments can share the function's name.
    Ok(quote! {
        #function

        #[derive(
            ::neutron_sdk::__private::serde::Deserialize,
            ::neutron_sdk::__private::schemars::JsonSchema,
        )]
        #[serde(crate = "::neutron_sdk::__private::serde", deny_unknown_fields)]
        #[schemars(crate = "::neutron_sdk::__private::schemars")]
        #[allow(non_camel_case_types)]
        #visibility struct #ident { #(#fields),* }

        impl #ident {
            // Inlined into `app!`, ninety of these pass the IC's limit on one function's complexity.
            #[inline(never)]
            #visibility fn tool() -> ::neutron_sdk::Tool {
                ::neutron_sdk::Tool::#constructor(#name, #description, |_caller, _arguments: Self| #body)
                    #(#settings)*
            }
        }
    })
}

struct Options {
    reads: bool,
    name: Option<TokenStream>,
    /// Calls of `Tool`'s methods.
    settings: Vec<TokenStream>,
}

impl Options {
    fn take(first: TokenStream, function: &mut ItemFn) -> syn::Result<Self> {
        let list = Punctuated::<Meta, Token![,]>::parse_terminated;
        let mut options = list.parse2(first)?;
        for repeated in function.attrs.extract_if(.., |attribute| attribute.path().is_ident("tool"))
        {
            options.extend(repeated.parse_args_with(list)?);
        }
        let (mut modes, mut name, mut settings) = (Vec::new(), None, Vec::new());
        for option in options {
            let word = option.path().require_ident()?.clone();
            match option {
                Meta::Path(_) if word == "read" || word == "write" => modes.push(word == "read"),
                Meta::Path(_) => settings.push(quote!(.#word())),
                Meta::NameValue(pair) if word == "name" => {
                    name = Some(pair.value.to_token_stream())
                }
                Meta::NameValue(syn::MetaNameValue { value, .. }) => {
                    settings.push(quote!(.#word(#value)))
                }
                Meta::List(list) => {
                    return Err(Error::new_spanned(list, format!("write `{word} = …`")));
                }
            }
        }
        let [reads] = modes[..] else {
            let advice = "say either `#[tool(read)]` or `#[tool(write)]`";
            return Err(Error::new_spanned(&function.sig.ident, advice));
        };
        Ok(Self { reads, name, settings })
    }
}

#[derive(Default)]
struct Parameters {
    /// The arguments' struct.
    fields: Vec<TokenStream>,
    /// What the function is called with.
    values: Vec<TokenStream>,
}

impl Parameters {
    /// Moves each parameter's attributes to its field: Rust allows no doc comment on a parameter.
    fn take(function: &mut ItemFn) -> syn::Result<Self> {
        let mut parameters = Self::default();
        for input in &mut function.sig.inputs {
            let FnArg::Typed(parameter) = input else {
                return Err(Error::new_spanned(input, "a tool is a free function"));
            };
            match (&*parameter.pat, &*parameter.ty) {
                (_, Type::Reference(to)) if is_named(&to.elem, "Caller") => {
                    parameters.values.push(quote!(&_caller));
                }
                (Pat::Ident(syn::PatIdent { ident, .. }), kind)
                    if !matches!(kind, Type::Reference(_)) =>
                {
                    let attributes = std::mem::take(&mut parameter.attrs);
                    parameters.fields.push(quote!(#(#attributes)* #ident: #kind));
                    parameters.values.push(quote!(_arguments.#ident));
                }
                _ => {
                    let advice = "a tool's argument is a plain name with an owned type";
                    return Err(Error::new_spanned(parameter, advice));
                }
            }
        }
        Ok(parameters)
    }
}

fn description(function: &ItemFn) -> syn::Result<TokenStream> {
    let docs = function.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let lines: Vec<&Expr> =
        docs.filter_map(|doc| Some(&doc.meta.require_name_value().ok()?.value)).collect();
    if lines.is_empty() {
        let advice = "a tool needs a doc comment: it is how an agent learns what the tool does";
        return Err(Error::new_spanned(&function.sig.ident, advice));
    }
    Ok(quote!(concat!(#(#lines, "\n"),*)))
}

fn returns_result(function: &ItemFn) -> bool {
    matches!(&function.sig.output, ReturnType::Type(_, kind) if is_named(kind, "Result"))
}

fn is_named(kind: &Type, name: &str) -> bool {
    let Type::Path(kind) = kind else { return false };
    kind.path.segments.last().is_some_and(|segment| segment.ident == name)
}
