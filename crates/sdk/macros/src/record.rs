//! The `#[record]` attribute.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{
    Error, Expr, ItemStruct, Meta, MetaNameValue, Token, Type, parse::Parser,
    punctuated::Punctuated,
};

pub fn expand(options: TokenStream, mut record: ItemStruct) -> syn::Result<TokenStream> {
    let options = Punctuated::<MetaNameValue, Token![,]>::parse_terminated.parse2(options)?;
    let name = record.ident.clone();
    let option = |wanted: &str| -> syn::Result<&Expr> {
        let advice = "write `#[record(memory = NUMBER, most = RECORDS)]`";
        let found = options.iter().find(|option| option.path.is_ident(wanted));
        found.map(|option| &option.value).ok_or_else(|| Error::new_spanned(&name, advice))
    };
    let (memory, most, store) = (option("memory")?, option("most")?, quote!(::neutron_sdk::store));

    let (mut marks, mut lists, mut titles) = (Vec::new(), Vec::new(), Vec::new());
    let mut parents = Vec::new();
    for field in &mut record.fields {
        let (Some(ident), kind) = (&field.ident, &field.ty) else { continue };
        let by = format_ident!("by_{ident}");
        let is_ours =
            |it: &mut syn::Attribute| it.path().is_ident("words") || it.path().is_ident("index");
        for attribute in field.attrs.extract_if(.., is_ours) {
            let list = match &attribute.meta {
                meta if meta.path().is_ident("words") => {
                    marks.push(quote!(marks.words(&self.#ident);));
                    titles.push(quote!(fn title(&self) -> String { self.#ident.to_string() }));
                    continue;
                }
                Meta::List(_) => {
                    let parent: Type = attribute.parse_args()?;
                    marks.push(quote!(marks.belongs_to::<#parent>(&self.#ident);));
                    parents.push(quote!(#store::need::<#parent>(&self.#ident)?;));
                    quote!(#store::List::belonging_to::<#parent>(value))
                }
                _ => {
                    marks.push(quote!(marks.list(Self::#by(&self.#ident));));
                    let value = quote!(::neutron_sdk::__private::serde_json::json!(value));
                    quote!(#store::List::new(format!("{}/{}/{}", #memory, stringify!(#ident), #value)))
                }
            };
            lists.push(quote!(pub fn #by(value: &#kind) -> #store::List<Self> { #list }));
        }
    }
    let (noun, title) = (noun(&name.to_string()), titles.first());
    let indexed_by = String::from_iter(quote!(#(#marks)*).to_string().split_whitespace());
    Ok(quote! {
        #[derive(
            Clone,
            ::neutron_sdk::__private::serde::Deserialize,
            ::neutron_sdk::__private::serde::Serialize,
            ::neutron_sdk::__private::schemars::JsonSchema,
        )]
        #[serde(crate = "::neutron_sdk::__private::serde")]
        #[schemars(crate = "::neutron_sdk::__private::schemars")]
        #record

        #[allow(dead_code, clippy::ptr_arg)]
        impl #name { #(#lists)* }

        impl #store::Record for #name {
            const NOUN: &str = #noun;
            const MEMORY: u8 = #memory;
            const MOST: u64 = #most;
            const INDEXED_BY: &str = #indexed_by;

            fn key(&self) -> String {
                #store::Key::text(&self.id)
            }

            #title

            #[allow(unused_variables)]
            fn mark(&self, marks: &mut #store::Marks<Self>) { #(#marks)* }

            fn check_parents(&self) -> ::neutron_sdk::Result<()> {
                #(#parents)*
                Ok(())
            }
        }
    })
}

/// `OrderLine` is an order line.
fn noun(name: &str) -> String {
    let spaced = name
        .chars()
        .flat_map(|it| it.is_uppercase().then_some(' ').into_iter().chain(it.to_lowercase()));
    String::from_iter(spaced).trim_start().into()
}
