//! The layers that docs/architecture.md draws.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Each folder of `src`, and those below it that it may use.
const LAYERS: [(&str, &str); 10] = [
    ("exec", ""),
    ("error", "exec"),
    ("sphere", "exec error"),
    ("sh", "exec error sphere"),
    ("environment", "exec error sphere"),
    ("read", "exec error sphere environment"),
    ("project", "exec error sphere sh environment"),
    ("lighting", "exec error sphere sh environment project"),
    ("bake", "exec error sphere sh environment project lighting"),
    ("write", "exec error sphere sh environment project lighting bake"),
];

type Module = Vec<String>;

/// Each module's lines of code, without its comments and its tests.
fn sources() -> BTreeMap<Module, Vec<String>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = BTreeMap::new();
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        let Ok(text) = std::fs::read_to_string(entry.path()) else { continue };
        let path = entry.path().strip_prefix(&root).unwrap().with_extension("");
        let module =
            path.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod");
        let lines = text.lines().take_while(|line| *line != "mod tests {").map(str::trim);
        sources.insert(
            module.collect(),
            lines.filter(|line| !line.starts_with("//")).map(String::from).collect(),
        );
    }
    sources.retain(|module: &Module, _| !["lib", "main"].contains(&module[0].as_str()));
    sources
}

/// The paths in a line that start with `crate` or `super`, each given from the crate's root.
fn paths_in(line: &str, module: &Module) -> Vec<Module> {
    let mut paths = Vec::new();
    for word in line.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c)) {
        let parts: Vec<_> = word.split("::").map(String::from).collect();
        let ups = parts.iter().take_while(|part| *part == "super").count();
        if parts.len() > 1 && parts[0] == "crate" {
            paths.push(parts[1..].to_vec());
        } else if parts.len() > 1 && ups > 0 {
            paths.push([&module[..module.len() - ups], &parts[ups..]].concat());
        }
    }
    paths
}

fn uses() -> Vec<(Module, Module)> {
    let mut uses = Vec::new();
    for (module, lines) in sources() {
        let paths = lines.iter().flat_map(|line| paths_in(line, &module));
        uses.extend(paths.map(|path| (module.clone(), path)));
    }
    uses
}

#[test]
fn each_folder_uses_only_those_below_it() {
    for (module, path) in uses().into_iter().filter(|(module, path)| module[0] != path[0]) {
        let (_, below) =
            LAYERS.iter().find(|(folder, _)| *folder == module[0]).expect("a known folder");
        assert!(below.split(' ').any(|folder| folder == path[0]), "{module:?} uses {path:?}");
    }
}

#[test]
fn no_modules_side_by_side_form_a_cycle() {
    let modules = sources();
    let mut edges = BTreeSet::new();
    for (from, to) in uses() {
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        if let (Some(from), Some(to)) = (from.get(..=shared), to.get(..=shared))
            && modules.contains_key(to)
        {
            edges.insert((from.join("::"), to.join("::")));
        }
    }
    assert!(edges.len() > 100);
    // An edge to a module that uses no other is in no cycle.
    loop {
        let users: BTreeSet<_> = edges.iter().map(|(from, _)| from.clone()).collect();
        let before = edges.len();
        edges.retain(|(_, to)| users.contains(to));
        if edges.len() == before {
            break;
        }
    }
    assert!(edges.is_empty(), "{edges:?}");
}

#[test]
fn no_two_types_have_one_name() {
    let mut homes = BTreeMap::<String, Vec<Module>>::new();
    for (module, lines) in sources() {
        for line in lines {
            let mut words = line
                .split([' ', '<', '(', ';', ':'])
                .skip_while(|word| word.starts_with("pub") || word.ends_with(')'));
            if let (Some("struct" | "enum" | "trait"), Some(name)) = (words.next(), words.next()) {
                homes.entry(name.into()).or_default().push(module.clone());
            }
        }
    }
    assert!(homes.contains_key("Sh"));
    homes.retain(|_, modules| modules.len() > 1);
    assert!(homes.is_empty(), "{homes:?}");
}
