//! Text in the reader's language. A text without a translation does not compile.

mod catalogue;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr};

static CATALOGUE: LazyLock<Result<BTreeMap<String, String>, String>> =
    LazyLock::new(|| catalogue::read().map_err(|error| error.to_string()));

/// A `&'static str`, or where the text has holes a `String`, filled as by `format!`.
#[proc_macro]
pub fn tr(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand.parse(input).unwrap_or_else(Error::into_compile_error).into()
}

fn expand(input: ParseStream) -> syn::Result<TokenStream> {
    let (english, arguments): (LitStr, TokenStream) = (input.parse()?, input.parse()?);
    let fail = |message: &str| Error::new(english.span(), message);
    let chinese = CATALOGUE.as_ref().map_err(|message| fail(message))?.get(&english.value());
    let chinese = chinese.ok_or_else(|| fail("this text has no translation in www/translations/zh"))?;
    // With the English text's span, its holes capture the same variables.
    let chinese = LitStr::new(chinese, english.span());
    let language = quote!(::emberlens_client::Language::current());
    Ok(match catalogue::holes(&english.value()).is_empty() {
        true => quote!(#language.pick(#english, #chinese #arguments)),
        false => quote!(match #language {
            ::emberlens_client::Language::English => format!(#english #arguments),
            ::emberlens_client::Language::Chinese => format!(#chinese #arguments),
        }),
    })
}
