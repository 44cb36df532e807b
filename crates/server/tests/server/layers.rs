//! The server's modules import downwards only, in the order in which `lib.rs` declares them.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(folder) => folder.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")].into_iter().filter(|file| file.exists()).collect(),
    }
}

#[test]
fn no_module_imports_one_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = fs::read_to_string(root.join("lib.rs")).unwrap();
    let layers: Vec<_> = lib
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    let mut imports = 0;
    for (depth, layer) in layers.iter().enumerate() {
        for file in sources(&root.join(layer)) {
            for path in fs::read_to_string(&file).unwrap().split("crate::").skip(1) {
                // A path names one module, and `{…}` several.
                let named = match path.strip_prefix('{') {
                    Some(group) => group.split(';').next().unwrap(),
                    None => path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap(),
                };
                for module in named.split(|c: char| !c.is_alphanumeric() && c != '_') {
                    assert!(!layers[..depth].contains(&module), "{} imports {module}", file.display());
                }
                imports += 1;
            }
        }
    }
    assert!(imports > 100, "the sources were not found");
}
