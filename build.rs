//! Joins each language's catalogues into one, and fails if German and English have different keys.
//! For Windows, it also embeds the icon, the manifest and the version.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use fluent_syntax::ast::Entry;

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    println!("cargo:rerun-if-changed=assets/i18n");
    let [english, german] = ["en", "de"].map(|language| join_catalogues(language, &out));
    let unequal: Vec<&String> = english.symmetric_difference(&german).collect();
    assert!(unequal.is_empty(), "these keys are in only one language: {unequal:?}");
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        embed_windows_resources();
    }
}

fn embed_windows_resources() {
    let (icon, manifest) = ("assets/icon.ico", "assets/windows.manifest");
    println!("cargo:rerun-if-changed={icon}\ncargo:rerun-if-changed={manifest}");
    let mut resources = winresource::WindowsResource::new();
    resources.set_icon(icon).set_manifest_file(manifest).set("OriginalFilename", "codex-orchestrator.exe");
    resources.set("ProductName", "Codex Orchestrator").set("FileDescription", "Codex Orchestrator");
    resources.compile().expect("windres or the Windows SDK compiles the resources");
}

/// Writes `<language>.ftl` into `out` and returns its keys.
fn join_catalogues(language: &str, out: &Path) -> BTreeSet<String> {
    let folder = fs::read_dir(Path::new("assets/i18n").join(language)).expect("the catalogues exist");
    let files: BTreeSet<PathBuf> = folder.map(|entry| entry.expect("the folder is readable").path()).collect();
    let (mut joined, mut keys) = (String::new(), BTreeSet::new());
    for file in files {
        let text = fs::read_to_string(&file).expect("a catalogue is UTF-8");
        let resource = fluent_syntax::parser::parse(text.as_str())
            .unwrap_or_else(|(_, errors)| panic!("{}: {errors:?}", file.display()));
        for entry in resource.body {
            if let Entry::Message(message) = entry {
                let key = message.id.name;
                assert!(keys.insert(key.to_owned()), "{}: the key {key} is defined twice", file.display());
            }
        }
        joined.push_str(&text);
        joined.push('\n');
    }
    fs::write(out.join(format!("{language}.ftl")), joined).expect("OUT_DIR is writable");
    keys
}
