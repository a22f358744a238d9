//! Finds the command that runs a project's tests, from the files in its folder. It runs nothing.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::files;
use crate::files::blocking;
use crate::workflow::templates::{System, TestCommand};

/// A folder with several kinds of project gets the tests of all of them, so that none fails unnoticed.
pub fn find(path: &Path, system: System) -> Option<TestCommand> {
    blocking::assert_allowed();
    let folder = Folder { path, names: names_in(path), system };
    // A task runner's `test` is the project's own word on how all of it is tested. Windows seldom has the runner or
    // the shell that its recipes need, so there it comes last.
    let task = task_runner(&folder);
    let kinds = [javascript, deno, rust, go, python, dotnet, java, ruby, php, elixir, swift, dart, zig];
    let mut suites: Vec<Suite> = kinds.iter().filter_map(|kind| kind(&folder)).collect();
    if task.is_some() && (system == System::Unix || suites.is_empty()) {
        suites = Vec::from_iter(task);
    }
    if suites.is_empty() {
        suites.push(cmake(&folder)?);
    }
    let commands: Vec<&str> = suites.iter().map(|suite| suite.command.as_str()).collect();
    let command = folder.in_sequence(&commands);
    Some(TestCommand { command, sources: suites.into_iter().map(|suite| suite.source).collect() })
}

/// One command, and the file that shows it.
struct Suite {
    command: String,
    source: String,
}

fn suite(command: impl Into<String>, source: &str) -> Option<Suite> {
    Some(Suite { command: command.into(), source: source.to_owned() })
}

struct Folder<'a> {
    path: &'a Path,
    names: Vec<String>,
    system: System,
}

fn names_in(path: &Path) -> Vec<String> {
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

impl Folder<'_> {
    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|known| known == name)
    }

    fn first_of<'n>(&self, names: &[&'n str]) -> Option<&'n str> {
        names.iter().copied().find(|name| self.has(name))
    }

    /// `None` also for a file that cannot be read, and for a pipe, on which reading would wait for ever.
    fn text(&self, name: &str) -> Option<String> {
        let path = self.path.join(name);
        if path.is_file() { files::read_text(&path, 1).ok() } else { None }
    }

    fn mentions(&self, name: &str, word: &str) -> bool {
        self.text(name).is_some_and(|text| text.contains(word))
    }

    /// One command that runs these in turn, and fails with the first that fails.
    fn in_sequence(&self, commands: &[&str]) -> String {
        match self.system {
            System::Unix => commands.join(" && "),
            // Windows PowerShell has no `&&`.
            System::Windows => commands.join("; if (-not $?) { exit 1 }; "),
        }
    }

    /// The build tool's wrapper script if the project brings one, or else the installed tool.
    fn wrapper(&self, script: &str, windows_script: &str, tool: &str) -> String {
        match self.system {
            System::Windows if self.has(windows_script) => format!(r".\{windows_script}"),
            System::Unix if is_executable(&self.path.join(script)) => format!("./{script}"),
            System::Unix if self.has(script) => format!("sh {script}"),
            _ => tool.to_owned(),
        }
    }
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).is_ok_and(|file| file.permissions().mode() & 0o100 != 0)
}

#[cfg(not(unix))]
fn is_executable(path: &Path) -> bool {
    path.is_file()
}

fn task_runner(folder: &Folder) -> Option<Suite> {
    let runners = [("make", ["GNUmakefile", "makefile", "Makefile"]), ("just", ["justfile", "Justfile", ".justfile"])];
    runners.into_iter().find_map(|(runner, names)| {
        let name = folder.first_of(&names)?;
        let text = folder.text(name)?;
        let target = ["test", "tests"].into_iter().find(|target| text.lines().any(|line| defines(line, target)));
        // `check` is GNU's name for the tests, but beside another build tool it is often only the linter.
        let is_gnu = runner == "make" && folder.first_of(&OTHER_BUILD_FILES).is_none();
        let target = target.or((is_gnu && text.lines().any(|line| defines(line, "check"))).then_some("check"))?;
        suite(format!("{runner} {target}"), name)
    })
}

const OTHER_BUILD_FILES: [&str; 5] = ["package.json", "Cargo.toml", "go.mod", "pyproject.toml", "setup.py"];

/// Whether the line begins the rule for this target, and is neither part of a recipe nor an assignment.
fn defines(line: &str, target: &str) -> bool {
    let Some((targets, rest)) = line.split_once(':') else { return false };
    let is_assignment = targets.contains('=') || rest.trim_start_matches(':').starts_with('=');
    let is_rule = !line.starts_with([' ', '\t', '#']) && !is_assignment;
    is_rule && targets.split_whitespace().any(|name| name == target)
}

/// The part of `package.json` and `composer.json` that matters here.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Package {
    scripts: Scripts,
    package_manager: String,
}

#[derive(Default, Deserialize)]
struct Scripts {
    test: Option<serde_json::Value>,
}

fn package(folder: &Folder, name: &str) -> Option<Package> {
    serde_json::from_str(&folder.text(name)?).ok()
}

fn javascript(folder: &Folder) -> Option<Suite> {
    let package = package(folder, "package.json")?;
    let locks = [("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock"), ("bun", "bun.lock"), ("bun", "bun.lockb")];
    let declared = package.package_manager.split('@').next().unwrap_or_default();
    let locked = locks.into_iter().find(|(_, lock)| folder.has(lock)).map(|(manager, _)| manager);
    let manager = ["npm", "pnpm", "yarn", "bun"].into_iter().find(|known| *known == declared).or(locked);
    let manager = manager.unwrap_or("npm");

    let script = package.scripts.test.as_ref().and_then(|script| script.as_str()).unwrap_or_default();
    // `npm init` writes a test script that only fails.
    if script.trim().is_empty() || script.contains("no test specified") {
        return if manager == "bun" { suite("bun test", "package.json") } else { None };
    }
    let run = match (manager, folder.system) {
        // `bun test` is Bun's own runner, and not the script.
        ("bun", _) => "bun run test".to_owned(),
        (_, System::Unix) => format!("{manager} test"),
        // PowerShell would choose the manager's .ps1 file, which the default execution policy refuses.
        ("npm", System::Windows) => "npm.cmd test".to_owned(),
        (_, System::Windows) => format!("cmd /c {manager} test"),
    };
    // These runners wait for changes unless they are told not to.
    let watchers = [("react-scripts test", "--watchAll=false"), ("ng test", "--watch=false")];
    match watchers.into_iter().find(|(runner, _)| script.starts_with(runner) && !script.contains('&')) {
        Some((_, option)) if manager == "npm" => suite(format!("{run} -- {option}"), "package.json"),
        Some((_, option)) => suite(format!("{run} {option}"), "package.json"),
        None => suite(run, "package.json"),
    }
}

fn deno(folder: &Folder) -> Option<Suite> {
    #[derive(Deserialize)]
    struct Config {
        tasks: Scripts,
    }
    let name = folder.first_of(&["deno.json", "deno.jsonc"])?;
    let config: Option<Config> = serde_json::from_str(&folder.text(name)?).ok();
    let has_task = config.is_some_and(|config| config.tasks.test.is_some());
    suite(if has_task { "deno task test" } else { "deno test" }, name)
}

fn rust(folder: &Folder) -> Option<Suite> {
    let is_workspace = folder.text("Cargo.toml")?.lines().any(|line| line.trim_start().starts_with("[workspace"));
    suite(if is_workspace { "cargo test --workspace" } else { "cargo test" }, "Cargo.toml")
}

fn go(folder: &Folder) -> Option<Suite> {
    suite("go test ./...", folder.first_of(&["go.mod"])?)
}

fn python(folder: &Folder) -> Option<Suite> {
    let python = python_program(folder);
    let settings = ["pyproject.toml", "setup.cfg", "tox.ini", "Pipfile", "requirements.txt", "requirements-dev.txt"];
    let mentioned = || settings.into_iter().find(|name| folder.mentions(name, "pytest"));
    if let Some(source) = folder.first_of(&["pytest.ini", "pytest.toml", "conftest.py"]).or_else(mentioned) {
        return suite(format!("{python} -m pytest"), source);
    }
    if folder.mentions("manage.py", "django") {
        return suite(format!("{python} manage.py test"), "manage.py");
    }
    ["tests", "test", "."].into_iter().find_map(|place| {
        let is_test = |name: &String| name.starts_with("test_") && name.ends_with(".py");
        let names = names_in(&folder.path.join(place));
        let tests: Vec<String> =
            names.iter().filter(|name| is_test(name)).map(|name| format!("{place}/{name}")).collect();
        let source = tests.first()?.trim_start_matches("./");
        // unittest needs no installing, but passes over tests that are plain functions.
        if tests.iter().all(|test| folder.mentions(test, "TestCase") && !folder.mentions(test, "\ndef test")) {
            let is_package = names.iter().any(|name| name == "__init__.py");
            let start = if is_package || place == "." { String::new() } else { format!(" -s {place}") };
            suite(format!("{python} -m unittest discover{start}"), source)
        } else {
            suite(format!("{python} -m pytest"), source)
        }
    })
}

/// The Python that has the project's dependencies.
fn python_program(folder: &Folder) -> String {
    let managers = [("uv", "uv.lock"), ("poetry", "poetry.lock"), ("pdm", "pdm.lock"), ("pipenv", "Pipfile")];
    if let Some((manager, _)) = managers.into_iter().find(|(_, lock)| folder.has(lock)) {
        return format!("{manager} run python");
    }
    let environment = [".venv", "venv"].into_iter().find(|name| folder.path.join(name).join("pyvenv.cfg").is_file());
    match (environment, folder.system) {
        (Some(name), System::Unix) => format!("{name}/bin/python"),
        (Some(name), System::Windows) => format!(r".\{name}\Scripts\python.exe"),
        (None, System::Unix) => "python3".to_owned(),
        (None, System::Windows) => "python".to_owned(),
    }
}

fn dotnet(folder: &Folder) -> Option<Suite> {
    let ending_in = |endings: &[&str]| -> Vec<&String> {
        folder.names.iter().filter(|name| endings.iter().any(|ending| name.ends_with(ending))).collect()
    };
    let solutions = ending_in(&[".sln", ".slnx"]);
    let projects = ending_in(&[".csproj", ".fsproj", ".vbproj"]);
    let source = solutions.first().or(projects.first())?;
    if solutions.len() + projects.len() == 1 {
        return suite("dotnet test", source);
    }
    // Among several files it has to be named, and no character of that name may mean anything to a shell.
    let is_plain = |character: char| character.is_alphanumeric() || " ._-".contains(character);
    if source.chars().all(is_plain) { suite(format!("dotnet test './{source}'"), source) } else { None }
}

fn java(folder: &Folder) -> Option<Suite> {
    let gradle = ["build.gradle.kts", "build.gradle", "settings.gradle.kts", "settings.gradle"];
    match folder.first_of(&gradle) {
        Some(source) => suite(format!("{} test", folder.wrapper("gradlew", "gradlew.bat", "gradle")), source),
        None => suite(format!("{} -B test", folder.wrapper("mvnw", "mvnw.cmd", "mvn")), folder.first_of(&["pom.xml"])?),
    }
}

fn ruby(folder: &Folder) -> Option<Suite> {
    let bundle = if folder.system == System::Windows { "cmd /c bundle" } else { "bundle" };
    if folder.mentions("Gemfile", "rspec") {
        suite(format!("{bundle} exec rspec"), "Gemfile")
    } else if folder.has("Gemfile") && folder.has("Rakefile") && folder.has("test") {
        suite(format!("{bundle} exec rake test"), "Rakefile")
    } else {
        None
    }
}

fn php(folder: &Folder) -> Option<Suite> {
    if package(folder, "composer.json")?.scripts.test.is_some() {
        return suite("composer test", "composer.json");
    }
    suite("php vendor/bin/phpunit", folder.first_of(&["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"])?)
}

fn elixir(folder: &Folder) -> Option<Suite> {
    let command = if folder.system == System::Windows { "cmd /c mix test" } else { "mix test" };
    suite(command, folder.first_of(&["mix.exs"])?)
}

fn swift(folder: &Folder) -> Option<Suite> {
    suite("swift test", folder.first_of(&["Package.swift"])?)
}

fn dart(folder: &Folder) -> Option<Suite> {
    let is_flutter = folder.text("pubspec.yaml")?.contains("sdk: flutter");
    suite(if is_flutter { "flutter test" } else { "dart test" }, "pubspec.yaml")
}

fn zig(folder: &Folder) -> Option<Suite> {
    if folder.mentions("build.zig", "\"test\"") { suite("zig build test", "build.zig") } else { None }
}

/// Only for a folder with no other suite, since CMake often just builds a part for another language.
fn cmake(folder: &Folder) -> Option<Suite> {
    let text = folder.text("CMakeLists.txt")?.to_lowercase();
    if !text.contains("enable_testing") && !text.contains("include(ctest)") {
        return None;
    }
    let test = "ctest --test-dir build -C Debug --output-on-failure --no-tests=error";
    suite(folder.in_sequence(&["cmake -B build", "cmake --build build", test]), "CMakeLists.txt")
}
