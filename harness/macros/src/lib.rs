//! The `#[case]` attribute, which puts a function into the catalogue, and a macro that embeds a library.

use proc_macro::TokenStream;
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::{
    Expr, ExprLit, Ident, ItemFn, Lit, LitBool, LitStr, Meta, parse_macro_input, parse_quote,
};

/// Declares a conformance case. The crate documentation of the harness describes the arguments.
#[proc_macro_attribute]
pub fn case(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut declared = Declaration::default();
    let parser = syn::meta::parser(|meta| declared.take(&meta));
    parse_macro_input!(arguments with parser);
    let function = parse_macro_input!(item as ItemFn);
    declared
        .expand(&function)
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

#[derive(Default)]
struct Declaration {
    clause: Option<LitStr>,
    standing: Option<Ident>,
    source: Option<Expr>,
    since: Option<Expr>,
    profile: Option<Ident>,
    needs: Option<Expr>,
    catches: Option<Expr>,
    route_smoke: bool,
}

impl Declaration {
    fn take(&mut self, meta: &ParseNestedMeta) -> syn::Result<()> {
        let value = meta.value()?;
        match meta.path.require_ident()?.to_string().as_str() {
            "clause" => self.clause = Some(value.parse()?),
            "standing" => self.standing = Some(value.parse()?),
            "source" => self.source = Some(value.parse()?),
            "since" => self.since = Some(value.parse()?),
            "profile" => self.profile = Some(value.parse()?),
            "needs" => self.needs = Some(value.parse()?),
            "catches" => self.catches = Some(value.parse()?),
            "route_smoke" => self.route_smoke = value.parse::<LitBool>()?.value,
            _ => {
                return Err(meta
                    .error("expected clause, standing, source, since, profile, route_smoke, needs or catches"));
            }
        }
        Ok(())
    }

    fn expand(self, function: &ItemFn) -> syn::Result<proc_macro2::TokenStream> {
        let name = &function.sig.ident;
        let lacks = |what| syn::Error::new(name.span(), format!("this case needs {what}"));
        let statement = first_paragraph(function)
            .ok_or_else(|| lacks("a doc comment that states its clause"))?;
        let clause = self.clause.ok_or_else(|| lacks("`clause = \"ID\"`"))?;
        let standing = self.standing.ok_or_else(|| lacks("a `standing`"))?;
        let source = self.source.ok_or_else(|| lacks("a `source`"))?;
        let since = self.since.map_or(quote!(None), |it| quote!(Some(#it)));
        let profile = self.profile.unwrap_or(parse_quote!(Full));
        let needs = self.needs.unwrap_or(parse_quote!([]));
        let catches = self.catches.unwrap_or(parse_quote!([]));
        let route_smoke = self.route_smoke.then(|| {
            quote! {
                ::doca_hil_harness::inventory::submit! {
                    ::doca_hil_harness::RouteSmoke::new(module_path!(), stringify!(#name))
                }
            }
        });
        Ok(quote! {
            #function
            #route_smoke
            ::doca_hil_harness::inventory::submit! {
                ::doca_hil_harness::Case {
                    module: module_path!(),
                    name: stringify!(#name),
                    clause: #clause,
                    statement: #statement,
                    standing: ::doca_hil_harness::Standing::#standing,
                    source: #source,
                    since: #since,
                    profile: ::doca_hil_harness::Profile::#profile,
                    needs: &#needs,
                    catches: &#catches,
                    body: #name,
                }
            }
        })
    }
}

fn first_paragraph(function: &ItemFn) -> Option<String> {
    let lines: Vec<String> = function
        .attrs
        .iter()
        .filter_map(|attribute| match &attribute.meta {
            Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
                Expr::Lit(ExprLit {
                    lit: Lit::Str(line),
                    ..
                }) => Some(line.value().trim().to_owned()),
                _ => None,
            },
            _ => None,
        })
        .take_while(|line| !line.is_empty())
        .collect();
    (!lines.is_empty()).then(|| lines.join(" "))
}

/// The bytes of the shared library that cargo has built for this dependency, as a `&[u8]`.
///
/// `cargo install` copies only programs, so the program must hold its libraries. Stable cargo tells
/// nobody where it puts one, but it lies beside the `.rlib` that rustc is given. Under `cargo check`
/// there is neither, and the bytes are empty.
#[doc(hidden)]
#[proc_macro]
pub fn shared_library(dependency: TokenStream) -> TokenStream {
    let prefix = format!("{dependency}=");
    let library = std::env::args_os().find_map(|argument| {
        let stem = argument
            .to_str()?
            .strip_prefix(&prefix)?
            .strip_suffix(".rlib")?;
        let path = std::path::absolute(format!("{stem}.so")).ok()?;
        path.into_os_string().into_string().ok()
    });
    match library {
        Some(path) => quote!(include_bytes!(#path)).into(),
        None => quote!(&[]).into(),
    }
}
