//! What is kept of a Check's output: its start and its end, in bounded memory.

/// The wrappers in `assets/checks` print this byte just before they run the command.
const START_MARK: u8 = 0x1e;

/// How many bytes are kept of each stream's start, and of its end. A test run's verdict is at its end.
const KEPT_START: usize = 2_000;
const KEPT_END: usize = 6_000;

#[derive(Default)]
pub struct CheckOutput {
    stdout: Ends,
    stderr: Ends,
    /// The end of both streams, mixed as they came.
    recent: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stream {
    Stdout,
    Stderr,
}

impl CheckOutput {
    /// What a stream has before the mark comes from the shell's start-up files, and is dropped when the mark comes.
    pub fn push(&mut self, stream: Stream, mut bytes: &[u8]) {
        let ends = match stream {
            Stream::Stdout => &mut self.stdout,
            Stream::Stderr => &mut self.stderr,
        };
        if !ends.after_mark
            && let Some(mark) = bytes.iter().position(|byte| *byte == START_MARK)
        {
            *ends = Ends { after_mark: true, ..Ends::default() };
            bytes = &bytes[mark + 1..];
        }
        ends.push(bytes);
        if ends.after_mark {
            append_to_tail(&mut self.recent, bytes);
        }
    }

    /// Whether the shell got as far as the command.
    pub fn has_started(&self) -> bool {
        self.stdout.after_mark
    }

    pub fn recent(&self) -> String {
        decode(&self.recent)
    }

    /// The streams stay apart, so that a flood in one cannot push out the other's last words.
    pub fn text(&self) -> String {
        let both = format!("{}\n{}", self.stdout.text().trim_end(), self.stderr.text().trim_end());
        both.trim_matches('\n').to_owned()
    }
}

#[derive(Default)]
struct Ends {
    after_mark: bool,
    start: Vec<u8>,
    end: Vec<u8>,
    length: u64,
}

impl Ends {
    fn push(&mut self, bytes: &[u8]) {
        let room = KEPT_START - self.start.len();
        let (start, rest) = bytes.split_at(room.min(bytes.len()));
        self.start.extend_from_slice(start);
        append_to_tail(&mut self.end, rest);
        self.length += bytes.len() as u64;
    }

    fn text(&self) -> String {
        if self.length <= (KEPT_START + KEPT_END) as u64 {
            return decode(&[self.start.as_slice(), &self.end].concat());
        }
        format!("{}\n[…]\n{}", decode(&self.start), decode(&self.end))
    }
}

fn append_to_tail(tail: &mut Vec<u8>, bytes: &[u8]) {
    tail.extend_from_slice(&bytes[bytes.len().saturating_sub(KEPT_END)..]);
    tail.drain(..tail.len().saturating_sub(KEPT_END));
}

/// A cut may have split a character at either end.
fn decode(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_matches(char::REPLACEMENT_CHARACTER).replace("\r\n", "\n")
}
