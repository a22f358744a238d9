//! Markdown on screen: what it shows, what it refuses to do, and long documents.

use codex_orchestrator::base::Lang;
use codex_orchestrator::i18n;
use codex_orchestrator::model::chat::Progress;
use codex_orchestrator::ui::screens::chat::work;
use codex_orchestrator::ui::{markdown, theme};
use egui::{Event, OutputCommand, Shape, Ui, vec2};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, SnapshotOptions};

fn screen<S: 'static>(state: S, mut show: impl FnMut(&mut Ui, &mut S) + 'static) -> Harness<'static, S> {
    i18n::set_language(Lang::En);
    let frame = move |ui: &mut Ui, state: &mut S| match ui.cumulative_pass_nr() {
        0 => theme::install(ui),
        _ => show(ui, state),
    };
    let builder = Harness::builder().with_size(vec2(800.0, 600.0)).with_step_dt(1.0 / 60.0);
    let mut harness = builder.with_max_steps(100).build_ui_state(frame, state);
    harness.run_steps(2);
    harness
}

fn showing(text: &str) -> Harness<'static, String> {
    screen(text.to_owned(), |ui, text| markdown::show(ui, "text", text))
}

fn clicking<S>(harness: &mut Harness<S>, label: &str) -> Vec<OutputCommand> {
    harness.get_by_label(label).click();
    harness.step();
    harness.output().platform_output.commands.clone()
}

#[test]
fn html_stays_text_and_only_a_clicked_web_link_opens() {
    let mut harness = showing(
        "<script>alert(1)</script>\n\n![logo](https://example.org/x.png) [site](HTTPS://example.org/a) \
        [run](file:///C:/evil.exe) [mail](ms-msdt:x) (see https://example.org/b).",
    );
    harness.get_by_label("<script>alert(1)</script>");
    assert!(harness.output().platform_output.commands.is_empty());
    let opens = |url| vec![OutputCommand::OpenUrl(egui::OpenUrl::new_tab(url))];
    assert_eq!(clicking(&mut harness, "site"), opens("HTTPS://example.org/a"));
    assert_eq!(clicking(&mut harness, "https://example.org/b"), opens("https://example.org/b"));
    assert_eq!(clicking(&mut harness, "run"), [OutputCommand::CopyText("file:///C:/evil.exe".into())]);
    assert_eq!(clicking(&mut harness, "mail"), [OutputCommand::CopyText("ms-msdt:x".into())]);
}

#[test]
fn code_is_coloured_and_copied_whole() {
    let code = format!("fn main() {{}}\n// {}\n{}", "ä".repeat(900), "let x = 1;\n".repeat(200).trim_end());
    let mut harness = showing(&format!("```rust\n{code}\n```"));
    assert_eq!(clicking(&mut harness, "Copy code"), [OutputCommand::CopyText(code)]);
    await_colours(&mut harness, "fn main");
}

/// Until the code that starts with this keyword has its colours.
fn await_colours<S>(harness: &mut Harness<S>, start: &str) {
    crate::lab::wait_for("the colours", || {
        harness.step();
        let keyword = theme::tokens(&harness.ctx).syntax.keyword;
        harness.output().shapes.iter().any(|clipped| match &clipped.shape {
            Shape::Text(text) => {
                text.galley.text().starts_with(start) && text.galley.job.sections[0].format.color == keyword
            }
            _ => false,
        })
    });
}

#[test]
fn every_kind_of_block_keeps_its_look() {
    let text = "## Heading\n**Bold**, *italic*, ~~struck~~, `code` and [a link](https://example.org).\n\n\
        1. First\n   - [x] done\n   - nested\n\n> Quoted\n\n| File | Lines |\n|---|--:|\n| `cart.rs` | 42 |\n\n\
        ```rust\nfn total() -> u64 { 19 } // cents\n```\n```diff\n@@ -1 +1 @@\n-old\n+new\n```";
    let mut harness = screen((), move |ui, ()| {
        work::command(ui, "command", "cargo test", "", Some(101), Progress::Failed);
        markdown::show(ui, "text", text);
    });
    for (name, look) in [("markdown-dark", egui::Theme::Dark), ("markdown-light", egui::Theme::Light)] {
        harness.ctx.set_theme(look);
        await_colours(&mut harness, "fn total");
        harness.snapshot_options(name, &SnapshotOptions::new().threshold(2.0).max_failed_pixels(40));
    }
}

#[test]
fn every_start_of_a_text_can_be_shown_as_it_streams_in() {
    let text = "# Ü\n\n> - [x] **a *b* `c`** ~~d~~\n>   1. 你好 http://a.b\n\n| a | b |\n|:-:|--:|\n| `x`<br>y |\n\n-\n\n```diff\n+ä\r\n```\n---\n<p>\n";
    let mut harness = showing("");
    for (end, _) in text.char_indices() {
        text[..end].clone_into(harness.state_mut());
        harness.step();
    }
    for label in ["Ü", "a b c d", "你好 http://a.b", "x\ny", "+ä", "<p>"] {
        harness.get_by_label(label);
    }
}

pub fn document(sections: usize) -> String {
    let section = |number| format!("## Part {number}\n\nText {number}\nof it.\n\n- {}\n\n", "word ".repeat(60));
    (0..sections).map(section).collect()
}

pub fn reading(text: String) -> Harness<'static, Option<markdown::Reader>> {
    let mut harness =
        screen(None, move |ui, reader| reader.get_or_insert_with(|| markdown::Reader::new(ui, &*text)).show(ui));
    crate::lab::wait_for("the parser", || {
        harness.step();
        !harness.state().as_ref().unwrap().sections().is_empty()
    });
    harness.run_steps(3);
    harness
}

#[test]
fn a_long_document_draws_only_what_is_in_view_and_scrolls_evenly_from_a_section() {
    let mut harness = reading(document(3000));
    harness.state_mut().as_mut().unwrap().jump(2000);
    harness.run_steps(3);
    assert_eq!(harness.state().as_ref().unwrap().current(), Some(2000));
    assert!(harness.query_all_by_label_contains("Part").count() < 12);

    // The rows above have never been measured, and yet each step moves the text by just that step.
    harness.hover_at(egui::pos2(400.0, 300.0));
    let top = |harness: &Harness<_>| harness.get_by_label("Text 2000 of it.").rect().top();
    let start = top(&harness);
    for step in 1..=80 {
        harness.event(crate::lab::window::Window::wheel(6.0));
        harness.run_steps(2);
        assert_eq!(top(&harness), start + 6.0 * step as f32);
    }
}

#[test]
fn a_selection_reaches_across_more_than_a_screen() {
    let mut harness = reading(document(40));
    let start = harness.get_by_label("Part 0").rect().left_center();
    harness.hover_at(start);
    harness.drag_at(start);
    harness.run_steps(2);
    harness.hover_at(egui::pos2(700.0, 900.0));
    harness.run_steps(25);
    harness.drop_at(egui::pos2(700.0, 900.0));
    harness.run_steps(2);
    harness.event(Event::Copy);
    harness.step();
    let [OutputCommand::CopyText(copied)] = &harness.output().platform_output.commands[..] else {
        panic!("nothing was copied")
    };
    assert!(copied.starts_with("Part 0") && copied.contains("Text 12 of it."), "{copied}");
}
