//! Stands in for each of DOCA's telemetry functions, and for `dlsym`.
//!
//! A stub leaves its caller's arguments as they are, so it fits any prototype. It passes the
//! function's number and its return address in the last two registers for floating-point
//! arguments, which no DOCA function uses.

#![expect(unsafe_code, reason = "this crate implements a C ABI")]

use std::arch::naked_asm;

use doca_hil_watch::inside;

macro_rules! stubs {
    ($($index:literal $name:ident)*) => {
        $(
            #[unsafe(naked)]
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $name() {
                #[cfg(target_arch = "x86_64")]
                naked_asm!(
                    "mov eax, {index}",
                    "movq xmm6, rax",
                    "movq xmm7, qword ptr [rsp]",
                    "jmp {enter}",
                    index = const $index,
                    enter = sym inside::enter,
                );
                #[cfg(target_arch = "aarch64")]
                naked_asm!(
                    "mov x9, {index}",
                    "fmov d6, x9",
                    "fmov d7, x30",
                    "b {enter}",
                    index = const $index,
                    enter = sym inside::enter,
                );
            }
        )*
    };
}

doca_hil_ffi::with_telemetry_functions!(stubs);

/// It jumps, since `RTLD_NEXT` and `RTLD_DEFAULT` depend on who the caller is.
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn dlsym() {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        "push rdi",
        "push rsi",
        "push rdx",
        "call {choose}",
        "pop rdx",
        "pop rsi",
        "pop rdi",
        "jmp rax",
        choose = sym inside::choose_dlsym,
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        "stp x0, x1, [sp, -32]!",
        "str x30, [sp, 16]",
        "bl {choose}",
        "mov x16, x0",
        "ldr x30, [sp, 16]",
        "ldp x0, x1, [sp], 32",
        "br x16",
        choose = sym inside::choose_dlsym,
    );
}

/// The channel is opened at once, since the program may give up its rights before it calls DOCA.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = inside::open_channel;
