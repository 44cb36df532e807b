//! A release build embeds dist/, so it first has the widget's build bring that folder up to date.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(embedded_widget)");
    if env::var("PROFILE").as_deref() != Ok("release") {
        return;
    }
    println!("cargo::rustc-cfg=embedded_widget");

    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let sources = fs::read_to_string(root.join("scripts/widget/sources.txt")).expect("the widget's sources");
    for path in sources.lines().chain(["dist/sources"]) {
        println!("cargo::rerun-if-changed=../../{path}");
    }

    let mut build = Command::new("bash");
    build.arg("scripts/widget.sh").current_dir(root).stdout(std::io::stderr());
    // These describe the server's build. The widget's may need another toolchain.
    for name in ["CARGO", "RUSTC", "RUSTDOC", "RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER", "CARGO_TARGET_DIR"]
    {
        build.env_remove(name);
    }
    // The size limit is for the project's own checks, and must never fail an install.
    build.env_remove("WEBNAV_STRICT_BUILD");
    let built = build.status().is_ok_and(|status| status.success());
    assert!(built, "scripts/widget.sh failed; it needs bash, Node 20 and Rust's wasm32 target");
}
