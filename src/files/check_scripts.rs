//! Tells whether a change altered the script that a Check's command runs, so that its pass may prove nothing.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use git2::Repository;
use serde::{Deserialize, Serialize};

use super::names::join;
use super::tree::{self, TreeReader};
use super::{Change, FileStore, Result};

/// Programs whose first argument that is no option is the script.
const INTERPRETERS: [&str; 19] = [
    "sh",
    "bash",
    "zsh",
    "dash",
    "source",
    ".",
    "python",
    "py",
    "node",
    "tsx",
    "ts-node",
    "deno",
    "bun",
    "ruby",
    "perl",
    "php",
    "pwsh",
    "powershell",
    "cmd",
];

/// Words that only lead up to the real command.
const WRAPPERS: [&str; 16] = [
    "env", "exec", "time", "timeout", "nice", "call", "npx", "uv", "poetry", "pipenv", "bundle", "run", "if", "then",
    "do", "!",
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedScript {
    pub path: String,
    /// The name in `scripts`, if the file is a `package.json` or the like.
    pub entry: Option<String>,
}

impl FileStore {
    /// The scripts that `command` runs, which existed before the change and were altered or deleted by it. `folder` is
    /// where the command runs, counted from the project's folder.
    pub fn changed_check_scripts(&self, change: &Change, command: &str, folder: &str) -> Result<Vec<ChangedScript>> {
        let objects = self.objects()?;
        let mut search = Search {
            repo: &objects.repo,
            project: &self.project,
            before: TreeReader::new(&objects.repo, Some(change.from.tree)),
            after: TreeReader::new(&objects.repo, Some(change.to.tree)),
            followed_entries: HashSet::new(),
            found: Vec::new(),
        };
        search.follow_line(command, folder)?;
        search.found.dedup();
        Ok(search.found)
    }
}

/// The `scripts` of a `package.json` or `composer.json`.
pub(super) fn script_entries(manifest: &str) -> BTreeMap<String, serde_json::Value> {
    #[derive(Default, Deserialize)]
    struct Manifest {
        scripts: BTreeMap<String, serde_json::Value>,
    }
    serde_json::from_str::<Manifest>(manifest.trim_start_matches('\u{feff}')).unwrap_or_default().scripts
}

struct Search<'a> {
    repo: &'a Repository,
    project: &'a Path,
    before: TreeReader<'a>,
    after: TreeReader<'a>,
    followed_entries: HashSet<(String, String)>,
    found: Vec<ChangedScript>,
}

impl Search<'_> {
    fn follow_line(&mut self, line: &str, folder: &str) -> Result<()> {
        let mut folder = folder.to_owned();
        for words in simple_commands(line) {
            let leads_up = |word: &&String| {
                let is_number_or_option = word.starts_with(|letter: char| letter == '-' || letter.is_ascii_digit());
                WRAPPERS.contains(&word.as_str()) || word.contains('=') || is_number_or_option
            };
            let words: Vec<&str> = words.iter().skip_while(leads_up).map(String::as_str).collect();
            match words.as_slice() {
                ["cd" | "pushd", target, ..] => folder = self.resolve(&folder, target),
                [program, arguments @ ..] => self.follow_command(program, arguments, &folder)?,
                [] => {}
            }
        }
        Ok(())
    }

    fn follow_command(&mut self, program: &str, arguments: &[&str], folder: &str) -> Result<()> {
        // Windows finds a script in the current folder, and without its ending.
        for ending in ["", ".cmd", ".bat", ".ps1"] {
            self.compare_file(folder, &format!("{program}{ending}"))?;
        }
        let name = program.rsplit('/').next().unwrap_or(program).to_lowercase();
        let name = name.trim_end_matches(".exe").trim_end_matches(".cmd");
        let name = if name.starts_with("python") { "python" } else { name };
        let value_of =
            |options: &[&str]| arguments.windows(2).find(|pair| options.contains(&pair[0])).map(|pair| pair[1]);
        let elsewhere = value_of(&["-C", "--prefix", "--dir", "--cwd"]);
        let mut operands = arguments.iter().copied().filter(|word| !word.starts_with('-') && Some(*word) != elsewhere);
        let home = self.resolve(folder, elsewhere.unwrap_or("."));

        if matches!(name, "npm" | "pnpm" | "yarn" | "bun" | "composer")
            && let Some(entry) = operands.clone().find(|word| !matches!(*word, "run" | "run-script"))
        {
            let manifest = if name == "composer" { "composer.json" } else { "package.json" };
            let entry = if entry == "t" { "test" } else { entry };
            for stage in ["pre", "", "post"] {
                self.compare_entry(&home, manifest, &format!("{stage}{entry}"))?;
            }
        }
        let recipes: &[&str] = match name {
            "make" | "gmake" => &["GNUmakefile", "makefile", "Makefile"],
            "just" => &["justfile", "Justfile", ".justfile"],
            _ => &[],
        };
        match value_of(&["-f", "--file", "--justfile"]) {
            Some(file) if !recipes.is_empty() => self.compare_file(&home, file)?,
            _ => recipes.iter().try_for_each(|file| self.compare_file(&home, file))?,
        }
        if !INTERPRETERS.contains(&name) || arguments.first() == Some(&"-m") {
            return Ok(());
        }
        let takes_a_command =
            |word: &&str| matches!(word.to_lowercase().as_str(), "-c" | "-lc" | "-ec" | "/c" | "-command");
        if let Some(position) = arguments.iter().position(takes_a_command) {
            return self.follow_line(&arguments[position + 1..].join(" "), folder);
        }
        // An option's value can come first, so the script is the first operand that is a file.
        for operand in &mut operands {
            let path = self.resolve(folder, operand);
            if self.before.file(&path)?.is_some() || self.after.file(&path)?.is_some() {
                return self.compare_file(folder, operand);
            }
        }
        Ok(())
    }

    fn compare_file(&mut self, folder: &str, word: &str) -> Result<()> {
        let path = self.resolve(folder, word);
        let Some(old) = self.before.file(&path)? else { return Ok(()) };
        if self.after.file(&path)?.map(|new| new.id) != Some(old.id) {
            self.found.push(ChangedScript { path, entry: None });
        }
        Ok(())
    }

    fn compare_entry(&mut self, folder: &str, manifest: &str, entry: &str) -> Result<()> {
        let path = join(folder, manifest);
        if !self.followed_entries.insert((path.clone(), entry.to_owned())) {
            return Ok(());
        }
        let old = script_entries(&tree::read_text(self.repo, self.before.file(&path)?)?).remove(entry);
        let new = script_entries(&tree::read_text(self.repo, self.after.file(&path)?)?).remove(entry);
        let Some(old) = old else { return Ok(()) };
        if new.as_ref() != Some(&old) {
            self.found.push(ChangedScript { path, entry: Some(entry.to_owned()) });
        }
        self.follow_line(old.as_str().unwrap_or_default(), folder)
    }

    /// The path in the project that a word of a command means.
    fn resolve(&self, folder: &str, word: &str) -> String {
        let path = match Path::new(word).strip_prefix(self.project) {
            Ok(inside) => inside.to_string_lossy().into_owned(),
            Err(_) => join(folder, word),
        };
        let mut names = Vec::new();
        for name in path.split('/') {
            match name {
                "" | "." => {}
                ".." if names.last().is_some_and(|last| *last != "..") => _ = names.pop(),
                name => names.push(name),
            }
        }
        names.join("/")
    }
}

/// The words of each command in a line for `sh`, `cmd` or PowerShell. A backslash is taken for a path's separator.
fn simple_commands(line: &str) -> Vec<Vec<String>> {
    let mut quote = None;
    let ends_a_command = |letter: char| {
        match quote {
            Some(open) if letter == open => quote = None,
            None if matches!(letter, '"' | '\'') => quote = Some(letter),
            _ => {}
        }
        quote.is_none() && matches!(letter, ';' | '&' | '|' | '(' | ')' | '\n')
    };
    line.replace("\\\n", " ").replace('\\', "/").split(ends_a_command).filter_map(shlex::split).collect()
}
