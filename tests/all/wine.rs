//! The Windows program under Wine, with the Windows Codex behind npm's shims. `scripts/try-windows` runs it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::thread::sleep;
use std::time::Duration;

use codex_orchestrator::model::settings::Settings;
use codex_orchestrator::runtime::Service;
use serde_json::{Value, json};

use crate::lab::processes::working_in;
use crate::lab::{Flow, Gate, Reply, Stage, flow, wait_for};

/// Wine's drive Z is the root folder.
fn windows_path(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', "\\")
}

fn output(command: &mut Command) -> String {
    String::from_utf8_lossy(&command.output().unwrap().stdout).trim().into()
}

fn xdotool(args: &[&str]) -> String {
    output(Command::new("xdotool").args(args))
}

struct Windows {
    stage: Stage,
    built: PathBuf,
}

impl Windows {
    /// The .exe is put in a folder of its own, so that it can use nothing that lies beside it.
    fn new(stage: Stage) -> Self {
        let built = PathBuf::from(std::env::var_os("TEST_WINDOWS_EXE").expect("scripts/try-windows names the .exe"));
        fs::create_dir(stage.dir.join("alone")).unwrap();
        fs::copy(&built, stage.dir.join("alone/codex-orchestrator.exe")).unwrap();
        Self { stage, built }
    }

    /// Runs a command that must succeed, and gives what it printed.
    #[track_caller]
    fn succeed(&self, args: &[&str]) -> String {
        let ended = self.command(args).output().unwrap();
        assert!(ended.status.success(), "{args:?}: {ended:?}");
        String::from_utf8(ended.stdout).unwrap()
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("wine");
        command.arg(self.stage.dir.join("alone/codex-orchestrator.exe")).args(args).current_dir(&self.stage.dir);
        command.envs(self.stage.env.iter().cloned()).env_remove("CODEX_BIN").stdin(Stdio::null());
        for (name, path) in self.stage.env.iter().filter(|(name, _)| name.to_string_lossy().ends_with("_HOME")) {
            command.env(name, windows_path(path.as_ref()));
        }
        // Wine's own: its files are in the real home, and it reads file names by the locale.
        command.env("HOME", dirs::home_dir().unwrap()).env("LC_ALL", "C.UTF-8");
        command
    }

    fn run(&self) -> Output {
        self.run_flow(&flow("start A B [Done] stop"))
    }

    fn run_flow(&self, flow: &Flow) -> Output {
        let file = windows_path(self.stage.file(flow).as_ref());
        let project = windows_path(&self.stage.project);
        self.command(&["run", &file, "--project", &project, "--input", "Begin."]).output().unwrap()
    }

    fn codex_runs(&self) -> bool {
        !working_in(&self.stage.dir.join("data/codex"), |words| words.iter().any(|word| word == "app-server"))
            .is_empty()
    }

    fn open_window(&self) -> Child {
        let program = self.command(&[]).spawn().unwrap();
        let window = || xdotool(&["search", "--onlyvisible", "--name", "Codex Orchestrator"]);
        wait_for("the window and Codex", || !window().is_empty() && self.codex_runs());
        sleep(Duration::from_secs(8));
        xdotool(&["windowfocus", "--sync", &window()]);
        program
    }

    fn choose(&self, command: &str) {
        for keys in [&["key", "ctrl+k"], &["type", command], &["key", "Return"]] {
            xdotool(keys);
            sleep(Duration::from_secs(2));
        }
    }

    fn quit(&self, mut program: Child) {
        xdotool(&["key", "ctrl+q"]);
        wait_for("the window to close", || program.try_wait().unwrap().is_some());
        assert!(program.wait().unwrap().success());
        wait_for("Codex to end", || !self.codex_runs());
    }

    /// Saves a picture beside the .exe, and gives the brightness of its middle, from 0 to 1.
    fn picture(&self, name: &str) -> f64 {
        let file = self.built.with_file_name(format!("wine-{name}.png"));
        output(Command::new("import").args(["-window", "root"]).arg(&file));
        println!("{}", file.display());
        let middle = ["-gravity", "center", "-crop", "40%", "-format", "%[fx:mean]", "info:"];
        output(Command::new("convert").arg(&file).args(middle)).parse().unwrap()
    }
}

#[test]
#[ignore = "needs Wine and the .exe: scripts/try-windows"]
fn the_exe_alone_sets_up_the_sandbox_keeps_its_settings_and_runs_a_workflow() {
    let stage = Stage::new(|request| match (request.number, &*request.agent()) {
        (0, _) => Reply::tool("exec_command", json!({"cmd": "echo done> made.txt", "shell": "cmd"})),
        (1, "A") => "Größe: 完成".into(),
        (2, "B") => Reply::marked("Fine.", "Done"),
        (3, "A") => "Built.".into(),
        _ => Reply::default().after(&Gate::default()),
    });
    let windows = Windows::new(stage);
    let stage = &windows.stage;

    assert_eq!(output(&mut windows.command(&["--version"])), concat!("codex-orchestrator ", env!("CARGO_PKG_VERSION")));
    let refused = windows.run();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("sandbox is not set up"), "{refused:?}");
    assert_eq!((refused.status.code(), stage.model.count()), (Some(1), 0));

    let program = windows.open_window();
    let before = windows.picture("first-start");
    // Wine has no user accounts for the elevated sandbox.
    windows.choose("Set up without an administrator");
    wait_for("the set-up", || fs::read_to_string(stage.dir.join("codex/config.toml")).unwrap().contains("unelevated"));
    windows.choose("light and dark");
    windows.quit(program);
    assert!(*Service::start(stage.options()).unwrap().handle.view().settings != Settings::default());
    let program = windows.open_window();
    assert!((windows.picture("second-start") - before).abs() > 0.5, "the theme was not kept");
    windows.quit(program);

    let finished = windows.run();
    assert_eq!((finished.status.code(), &*stage.order()), (Some(0), "A B"), "{finished:?}");
    assert!(stage.turns_of("B")[0].last_user().contains("Größe: 完成"));
    assert_eq!(fs::read_to_string(stage.project.join("workspace/made.txt")).unwrap().trim(), "done");

    // Wine's PowerShell is a stub that runs nothing and exits with 0, which must not pass for a Check.
    let checked = windows.run_flow(&flow("start A check stop").node("check", json!({"command": "exit 0"})));
    assert_eq!(checked.status.code(), Some(3), "{checked:?}");
    assert!(String::from_utf8_lossy(&checked.stdout).contains("exit code 0 before it reached"), "{checked:?}");

    let file = windows_path(&stage.dir.join("workflow.json"));
    let again = ["run", &file, "--project", &windows_path(&stage.project), "--input", "Again."];
    let mut program = windows.command(&again).spawn().unwrap();
    stage.await_requests(5);
    program.kill().unwrap();
    program.wait().unwrap();
    wait_for("Codex to end with us", || !windows.codex_runs());
}

#[test]
#[ignore = "needs Wine and the .exe: scripts/try-windows"]
fn the_exe_runs_tasks_in_working_copies_and_accepts_and_discards_their_changes() {
    let stage = Stage::new(|request| {
        if request.after_tool() {
            return Reply::from(format!("Result {}.", request.number));
        }
        let new_file = if request.last_user().contains("Second") { "second.txt" } else { "first.txt" };
        let command = format!("echo new> {new_file}& echo more>> src\\shop.py");
        Reply::tool("exec_command", json!({"cmd": command, "shell": "cmd"}))
    });
    stage.configure("windows.sandbox = 'unelevated'");
    let shop = stage.project.join("src/shop.py");
    fs::create_dir(stage.project.join("src")).unwrap();
    fs::write(&shop, "price = 1\r\n").unwrap();
    let windows = Windows::new(stage);
    let stage = &windows.stage;
    let git = |args: &str| {
        output(Command::new("git").args(args.split(' ')).current_dir(&stage.project).envs(stage.env.clone()))
    };
    for step in ["init -q", "config user.name Test", "config user.email test@example.com", "config core.autocrlf true"]
    {
        git(step);
    }
    git("add .");
    git("commit -qmFirst");
    let file = windows_path(stage.file(&flow("start A stop")).as_ref());
    let project = windows_path(&stage.project);
    let newest_run = || -> String {
        let runs: Value = serde_json::from_str(&windows.succeed(&["runs", "--project", &project, "--json"])).unwrap();
        runs[0]["id"].as_str().unwrap().to_owned()
    };

    windows.succeed(&["run", &file, "--project", &project, "--write", "project", "--isolate", "--input", "First"]);
    let first = newest_run();
    assert!(!stage.project.join("first.txt").exists());
    let diff: Value = serde_json::from_str(&windows.succeed(&["diff", &first, "--json"])).unwrap();
    let files = json!([{"path": "first.txt", "change": "added"}, {"path": "src/shop.py", "change": "modified"}]);
    assert_eq!(diff["files"], files);
    windows.succeed(&["accept", &first]);
    assert_eq!(fs::read_to_string(&shop).unwrap(), "price = 1\r\nmore\r\n");
    windows.succeed(&["discard", &first]);
    assert_eq!(fs::read_to_string(&shop).unwrap(), "price = 1\r\n");
    assert!(!stage.project.join("first.txt").exists());

    windows.succeed(&["queue", "add", &file, "--project", &project, "--input", "Second"]);
    windows.succeed(&["queue", "run", "--project", &project]);
    windows.succeed(&["accept", &newest_run(), "--commit"]);
    assert_eq!(git("show HEAD:src/shop.py"), "price = 1\nmore");
    assert_eq!(git("show --format= --name-only"), "second.txt\nsrc/shop.py");
    assert_eq!(git("status --porcelain"), "");
    windows.succeed(&["delete", &first]);
}
