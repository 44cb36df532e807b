//! A release build embeds dist/, and makes it first where it is missing, as after `cargo install --git`.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(embedded_widget)");
    if env::var("PROFILE").as_deref() != Ok("release") {
        return;
    }
    println!("cargo::rustc-cfg=embedded_widget");
    println!("cargo::rerun-if-changed=../../dist/version");

    // The widget's build writes this file last.
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    if root.join("dist/version").exists() {
        return;
    }
    let mut build = Command::new("bash");
    build.args(["build.sh", "widget"]).current_dir(root).stdout(std::io::stderr());
    // These describe the server's build. The widget's may need another toolchain.
    for name in ["CARGO", "RUSTC", "RUSTDOC", "RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER", "CARGO_TARGET_DIR"]
    {
        build.env_remove(name);
    }
    let built = build.status().is_ok_and(|status| status.success());
    assert!(built, "`./build.sh widget` failed; it needs bash, Node 20 and Rust's wasm32 target");
}
