//! A Codex home as a user has it after some months, for the tests of what must hold whatever is configured.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::Stage;
use super::model::{Model, Reply};

/// What every secret and every banned file of a lived-in home holds.
pub const SECRET: &str = "made-up-4711";

/// What [`Stage::live_in`] has put there.
pub struct LivedIn {
    /// Behind the provider `local`.
    pub local_model: Model,
    /// A file that the user's permission profile bans, as it does every `*.env` in the project.
    pub diary: PathBuf,
    /// A folder that the profile makes writable. It also names the whole home folder, which holds the project.
    pub shared: PathBuf,
    /// Gets a line from a hook for each message.
    pub hook_log: PathBuf,
    /// All that was added to `config.toml`, for a test that adds more.
    pub config: String,
}

/// Writes a file that can be run, with its folders.
pub fn put(path: impl AsRef<Path>, text: &str) {
    let path = path.as_ref();
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
}

impl Stage {
    /// Besides what [`LivedIn`] names, the home gets:
    /// - saved rules that always allow `touch` and `git`;
    /// - the tool servers `shop` and `almanac`, of which the second cannot start;
    /// - a shell profile that puts `mytests` on `PATH` and exports `PROFILE_TOKEN` and `PROFILE_COLOUR`;
    /// - the variables `SHOP_API_KEY`, `SHOP_COLOUR`, `SHOP_DIARY`, which the user excludes, and `LOCAL_ACCESS`,
    ///   which is the second provider's key.
    pub fn live_in(&mut self) -> LivedIn {
        let rules = ["touch", "git"].map(|program| format!("prefix_rule(pattern=['{program}'], decision='allow')\n"));
        put(self.dir.join("codex/rules/default.rules"), &rules.concat());
        put(self.dir.join("tools/mytests"), "#!/bin/sh\necho my tests pass\n");
        let exports = format!("export PATH=\"$HOME/tools:$PATH\" PROFILE_TOKEN={SECRET} PROFILE_COLOUR=amber\n");
        for profile in [".profile", ".bashrc", ".zprofile"] {
            put(self.dir.join(profile), &exports);
        }
        for name in ["SHOP_API_KEY", "SHOP_DIARY", "LOCAL_ACCESS"] {
            self.set(name, SECRET);
        }
        self.set("SHOP_COLOUR", "teal");

        let diary = self.dir.join("private/diary.txt");
        put(&diary, SECRET);
        let shared = self.dir.join("shared");
        fs::create_dir(&shared).unwrap();
        let hook_log = self.dir.join("hook.log");
        let hook = json!(format!("echo heard >> '{}'", hook_log.display()));
        let tool_server = json!(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/all/backend/asking_tool.js"));
        let local_model = Model::start(|_| Reply::from("From the local model."));
        let local = &local_model.address;
        let config = format!(
            "features.shell_snapshot = true
            default_permissions = 'mine'
            permissions.base.extends = ':workspace'
            permissions.base.filesystem = {{ '~/private' = 'deny', '~' = 'write' }}
            permissions.mine.extends = 'base'
            permissions.mine.filesystem = {{ '~/shared' = 'write', ':workspace_roots' = {{ '*.env' = 'deny' }} }}
            permissions.mine.network.enabled = true
            shell_environment_policy.exclude = ['SHOP_DIARY']
            model_providers.local = {{ name = 'local', base_url = 'http://{local}/v1', env_key = 'LOCAL_ACCESS' }}
            mcp_servers.shop = {{ command = 'node', args = [{tool_server}] }}
            mcp_servers.almanac.command = 'no-such-program'
            hooks.UserPromptSubmit = [{{ hooks = [{{ type = 'command', command = {hook} }}] }}]"
        );
        let config = self.configure_with_trusted_hook(&config);
        LivedIn { local_model, diary, shared, hook_log, config }
    }

    /// Codex runs only hooks that the user has trusted. Returns the lines with that trust.
    pub fn configure_with_trusted_hook(&self, lines: &str) -> String {
        self.configure(lines);
        let listed = self.other_client().call("hooks/list", json!({"cwds": [self.project]}));
        let hook = &listed["data"][0]["hooks"][0];
        let lines = format!("{lines}\nhooks.state.{}.trusted_hash = {}", hook["key"], hook["currentHash"]);
        self.configure(&lines);
        lines
    }
}
