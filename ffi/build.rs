//! Derives from the committed bindgen output everything that exists once per C function.

use std::path::PathBuf;
use std::{env, fs};

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{FnArg, ForeignItem, Ident, Item, Pat, ReturnType, Signature, Type};

const BINDINGS: &str = "src/sys/generated.snap.rs";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={BINDINGS}");
    let declared = declared_functions(syn::parse_file(&fs::read_to_string(BINDINGS)?)?);
    let loaded: Vec<_> = declared
        .iter()
        .filter_map(|function| Some((function, library_of(&function.ident.to_string())?)))
        .collect();

    let aliases = declared.iter().map(alias);
    let descriptions = loaded
        .iter()
        .map(|(function, library)| description(function, library));
    let methods = loaded
        .iter()
        .enumerate()
        .map(|(index, (function, _))| method(index, function));
    let telemetry = loaded.iter().enumerate().filter_map(|(index, (it, _))| {
        let name = &it.ident;
        let is_telemetry = name.to_string().starts_with("doca_telemetry_");
        is_telemetry.then(|| quote!(#index #name))
    });

    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    let write = |name: &str, code: TokenStream| fs::write(out_dir.join(name), code.to_string());
    write("signatures.rs", quote!(#(#aliases)*))?;
    write("functions.rs", quote!(&[#(#descriptions),*]))?;
    write(
        "telemetry.rs",
        quote! {
            /// Gives a macro the place in [`FUNCTIONS`] and the name of each reader and exporter function.
            #[doc(hidden)]
            #[macro_export]
            macro_rules! with_telemetry_functions {
                ($take:ident) => { $take! { #(#telemetry)* } };
            }
        },
    )?;
    write("raw.rs", quote!(impl Raw { #(#methods)* }))?;
    Ok(())
}

fn declared_functions(file: syn::File) -> Vec<Signature> {
    let blocks = file.items.into_iter().filter_map(|item| match item {
        Item::ForeignMod(block) => Some(block.items),
        _ => None,
    });
    blocks
        .flatten()
        .filter_map(|item| match item {
            ForeignItem::Fn(function) => Some(function.sig),
            _ => None,
        })
        .collect()
}

/// `None` for the argument parser and the simulator's controls, which the harness does not call through the table.
fn library_of(name: &str) -> Option<TokenStream> {
    if name.starts_with("doca_telemetry_exporter_") {
        Some(quote!(Library::Exporter))
    } else if name.starts_with("doca_telemetry_") {
        Some(quote!(Library::Telemetry))
    } else if name.starts_with("doca_") && !name.starts_with("doca_argp_") {
        Some(quote!(Library::Common))
    } else {
        None
    }
}

/// What the trace records of a parameter.
enum Role<'a> {
    Value,
    Text,
    /// Points to as many 64-bit numbers as the next parameter says.
    List,
    /// The headers end a name in `_out` if it points to one scalar or handle, of this type, that the call fills.
    Output(&'a Type),
}

fn parameters(function: &Signature) -> impl Iterator<Item = (&Ident, &Type, Role<'_>)> {
    function.inputs.iter().filter_map(|input| {
        let FnArg::Typed(typed) = input else {
            return None;
        };
        let Pat::Ident(pattern) = &*typed.pat else {
            return None;
        };
        let role = match &*typed.ty {
            Type::Ptr(pointer) if pattern.ident.to_string().ends_with("_out") => {
                Role::Output(&pointer.elem)
            }
            Type::Ptr(pointer)
                if pointer.const_token.is_some() && is_named(&pointer.elem, "c_char") =>
            {
                Role::Text
            }
            Type::Ptr(pointer)
                if pointer.const_token.is_some() && is_named(&pointer.elem, "u64") =>
            {
                Role::List
            }
            _ => Role::Value,
        };
        Some((&pattern.ident, &*typed.ty, role))
    })
}

fn is_named(ty: &Type, name: &str) -> bool {
    matches!(ty, Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == name))
}

fn alias(function: &Signature) -> TokenStream {
    let Signature {
        ident,
        inputs,
        output,
        ..
    } = function;
    quote!(pub type #ident = unsafe extern "C" fn(#inputs) #output;)
}

fn description(function: &Signature, library: &TokenStream) -> TokenStream {
    let name = function.ident.to_string();
    let declared = parameters(function).map(|(name, ty, _)| declaration(name, ty));
    let gives_code =
        matches!(&function.output, ReturnType::Type(_, ty) if is_named(ty, "doca_error_t"));
    let parameters = parameters(function).map(|(name, ty, role)| {
        let name = name.to_string();
        let (kind, is_output) = match role {
            Role::Value => (quote!(<#ty as Word>::KIND), false),
            Role::Text => (quote!(Kind::Text), false),
            Role::List => (quote!(Kind::List), false),
            Role::Output(pointee) => (quote!(<#pointee as Word>::KIND), true),
        };
        quote!(Parameter { name: #name, kind: #kind, is_output: #is_output })
    });
    quote!(Function { name: #name, library: #library, parameters: &[#(#parameters),*], declared: &[#(#declared),*], gives_code: #gives_code })
}

fn declaration(name: &Ident, mut ty: &Type) -> TokenStream {
    let (name, mut pointers, mut is_const) = (name.to_string(), 0_usize, false);
    while let Type::Ptr(pointer) = ty {
        is_const |= pointers == 0 && pointer.const_token.is_some();
        (ty, pointers) = (&pointer.elem, pointers + 1);
    }
    let path = ty.to_token_stream().to_string();
    let base = path.rsplit(' ').next().unwrap_or_default();
    quote!(Declared { name: #name, base: #base, size: size_of::<#ty>(), pointers: #pointers, is_const: #is_const })
}

fn method(index: usize, function: &Signature) -> TokenStream {
    let Signature {
        ident,
        inputs,
        output,
        ..
    } = function;
    let names: Vec<_> = parameters(function).map(|(name, ..)| name).collect();
    let texts = parameters(function)
        .filter_map(|(name, _, role)| matches!(role, Role::Text).then_some(name));
    let outputs = parameters(function)
        .filter_map(|(name, _, role)| matches!(role, Role::Output(_)).then_some(name));
    let list = match parameters(function).position(|(.., role)| matches!(role, Role::List)) {
        Some(at) => {
            let (start, count) = (names[at], names[at + 1]);
            quote!(list(#start, #count))
        }
        None => quote!(&[]),
    };
    let call =
        quote!(std::mem::transmute::<NonNull<c_void>, signatures::#ident>(symbol)(#(#names),*));
    let (value, result) = match output {
        ReturnType::Type(_, ty) if is_named(ty, "doca_error_t") => {
            (quote!(()), quote!((DocaError(#call), ())))
        }
        ReturnType::Type(_, ty) => (ty.to_token_stream(), quote!((DocaError::SUCCESS, #call))),
        ReturnType::Default => (quote!(()), quote!({ #call; (DocaError::SUCCESS, ()) })),
    };
    quote! {
        /// # Safety
        /// The arguments must be valid for the C function of this name.
        pub unsafe fn #ident(&self, #inputs) -> Call<#value> {
            unsafe {
                self.call(#index, &[#(#names.word()),*], &[#(#texts),*], #list, || [#(pointee(#outputs)),*], |symbol| #result)
            }
        }
    }
}
