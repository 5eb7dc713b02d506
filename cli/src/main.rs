fn main() -> std::process::ExitCode {
    doca_hil::main()
}
