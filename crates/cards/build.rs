//! Compiles every `www/locales/PART.json` into one table, sorted by `PART.key`.

use std::{collections::BTreeMap, env, error::Error, fmt::Write, fs, path::Path};

type Part = BTreeMap<String, BTreeMap<String, String>>;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = "../../www/locales";
    println!("cargo::rerun-if-changed={folder}");
    let mut strings = Part::new();
    for file in fs::read_dir(folder)? {
        let path = file?.path();
        let name = path.file_name().and_then(|name| name.to_str());
        let Some(name) = name.and_then(|name| name.strip_suffix(".json")) else { continue };
        let part: Part = serde_json::from_str(&fs::read_to_string(&path)?)
            .map_err(|error| format!("www/locales/{name}.json: {error}"))?;
        strings.extend(part.into_iter().map(|(key, texts)| (format!("{name}.{key}"), texts)));
    }
    let mut table = String::from("&[\n");
    for (key, texts) in strings {
        writeln!(table, "({key:?}, &{:?}),", Vec::from_iter(texts))?;
    }
    table.push(']');
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("strings.rs"), table)?)
}
