//! Colours code on a thread of its own, which loads the grammars when first needed and frees them when idle.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use egui::mutex::Mutex;
use egui::{Color32, Context};
use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use crate::ui::theme::Tokens;

/// Compiled grammars take megabytes for each language.
const IDLE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    Keyword,
    Text,
    Comment,
    Number,
    Function,
    Kind,
}

/// The first that fits a scope counts.
const ROLES: [(&str, Role); 15] = [
    ("comment", Role::Comment),
    ("string", Role::Text),
    ("constant", Role::Number),
    ("keyword.operator", Role::Plain),
    ("keyword", Role::Keyword),
    ("storage", Role::Keyword),
    ("variable.language", Role::Keyword),
    ("entity.name.function", Role::Function),
    ("support.function", Role::Function),
    ("support.macro", Role::Function),
    ("variable.function", Role::Function),
    ("markup.heading", Role::Function),
    ("entity", Role::Kind),
    ("support", Role::Kind),
    ("markup.raw", Role::Text),
];

impl Role {
    pub fn colour(self, tokens: &Tokens) -> Color32 {
        match self {
            Role::Plain => tokens.text,
            Role::Keyword => tokens.syntax.keyword,
            Role::Text => tokens.syntax.string,
            Role::Comment => tokens.syntax.comment,
            Role::Number => tokens.syntax.number,
            Role::Function => tokens.syntax.function,
            Role::Kind => tokens.syntax.kind,
        }
    }
}

/// Where each run of one role ends.
type Spans = Vec<(usize, Role)>;

/// The colours of a text that only ever grows.
#[derive(Default)]
pub struct Colours {
    spans: Spans,
    coming: Option<Arc<OnceLock<Spans>>>,
    asked_length: usize,
}

struct Job {
    language: String,
    text: String,
    result: Weak<OnceLock<Spans>>,
    ctx: Context,
}

static WORKER: OnceLock<Mutex<Option<Sender<Job>>>> = OnceLock::new();

fn worker() -> &'static Mutex<Option<Sender<Job>>> {
    WORKER.get_or_init(Mutex::default)
}

impl Colours {
    /// The spans that are known so far. They may end before the text does.
    pub fn of(&mut self, ctx: &Context, language: &str, text: &str) -> &[(usize, Role)] {
        if let Some(spans) = self.coming.as_ref().and_then(|coming| coming.get()) {
            self.spans = spans.clone();
            self.coming = None;
        }
        if self.coming.is_none() && self.asked_length != text.len() && !language.is_empty() {
            self.asked_length = text.len();
            let result = Arc::downgrade(self.coming.insert(Arc::default()));
            let job = Job { language: language.to_lowercase(), text: text.to_owned(), result, ctx: ctx.clone() };
            let start = || {
                let (sender, jobs) = mpsc::channel();
                std::thread::spawn(move || work(&jobs));
                sender
            };
            worker().lock().get_or_insert_with(start).send(job).ok();
        }
        &self.spans
    }
}

fn work(jobs: &Receiver<Job>) {
    let grammars = SyntaxSet::load_defaults_newlines();
    let roles: Vec<_> = ROLES.iter().filter_map(|(scope, role)| Some((Scope::new(scope).ok()?, *role))).collect();
    let last_call = || {
        worker().lock().take();
        jobs.try_recv()
    };
    while let Ok(job) = jobs.recv_timeout(IDLE).or_else(|_| last_call()) {
        if let Some(result) = job.result.upgrade() {
            result.set(spans(&grammars, &roles, &job.language, &job.text).unwrap_or_default()).ok();
            job.ctx.request_repaint();
        }
    }
}

fn spans(grammars: &SyntaxSet, roles: &[(Scope, Role)], language: &str, text: &str) -> Option<Spans> {
    let nearest = match language {
        "ts" | "tsx" | "typescript" | "jsx" | "mjs" | "jsonc" => "js",
        "shell" | "console" | "powershell" | "pwsh" | "ps1" | "dockerfile" => "sh",
        "kotlin" | "kt" | "swift" | "dart" => "java",
        "csharp" => "cs",
        "toml" | "ini" => "py",
        "vue" | "svelte" => "html",
        "scss" | "less" => "css",
        "golang" => "go",
        other => other,
    };
    let mut parser = ParseState::new(grammars.find_syntax_by_token(nearest)?);
    let mut stack = ScopeStack::new();
    let mut spans = Spans::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let steps = parser.parse_line(line, grammars).ok()?;
        for (range, step) in ScopeRangeIterator::new(&steps, line) {
            stack.apply(step).ok()?;
            let fitting = |scope: &Scope| roles.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
            let role = stack.as_slice().iter().rev().find_map(fitting).map_or(Role::Plain, |(_, role)| *role);
            match spans.last_mut() {
                _ if range.is_empty() => {}
                Some((end, last)) if *last == role => *end = start + range.end,
                _ => spans.push((start + range.end, role)),
            }
        }
        start += line.len();
    }
    Some(spans)
}
