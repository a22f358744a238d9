//! The command palette: every command, agent and project by a few typed letters.

use egui::{Align2, Context, Frame, Id, Modal, ScrollArea, vec2};

use crate::base::{AgentId, ProjectId};
use crate::t;
use crate::ui::commands::{self, Command};
use crate::ui::theme::{self, CARD_RADIUS, GAP, icon};
use crate::ui::widgets::{Row, Search, key_names, muted};
use crate::ui::{Cx, Intent, Page};

const VISIBLE_ROWS: f32 = 11.5;

#[derive(Default)]
pub(super) struct Palette(Option<Search>);

struct Entry {
    label: String,
    detail: String,
    icon: &'static str,
    target: Target,
}

enum Target {
    Command(Command),
    Agent(AgentId),
    Project(ProjectId),
}

fn entries(ctx: &Context, cx: &Cx<'_>) -> Vec<Entry> {
    let usable = commands::table().iter().filter(|spec| spec.command != Command::Palette && spec.command.applies(cx));
    let commands = usable.map(|spec| Entry {
        label: spec.label.to_string(),
        detail: spec.keys.map(|keys| key_names(ctx, keys)).unwrap_or_default(),
        icon: spec.icon,
        target: Target::Command(spec.command),
    });
    let agents = cx.project().into_iter().flat_map(|known| &known.project.workflow.agents).map(|agent| Entry {
        label: agent.name.clone(),
        detail: t!("palette-agent"),
        icon: icon::USER,
        target: Target::Agent(agent.id.clone()),
    });
    let projects = cx.view.projects.values().filter(|known| known.project.is_listed()).map(|known| Entry {
        label: known.project.name.clone(),
        detail: t!("palette-project"),
        icon: icon::FOLDER,
        target: Target::Project(known.project.id.clone()),
    });
    commands.chain(agents).chain(projects).collect()
}

impl Palette {
    pub fn open(&mut self) {
        self.0 = Some(Search { moved: true, ..Search::default() });
    }

    pub fn show(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        let Some(search) = &mut self.0 else { return };
        let tokens = theme::tokens(ctx);
        let id = Id::new("palette");
        let mut entries = entries(ctx, cx);
        let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, 72.0));
        let frame = Frame::popup(&ctx.global_style()).corner_radius(CARD_RADIUS + 2.0).inner_margin(GAP);
        let modal = Modal::new(id).area(area).frame(frame).backdrop_color(tokens.shadow).show(ctx, |ui| {
            ui.set_width((ctx.content_rect().width() - 80.0).min(540.0));
            let opened = search.moved && search.query.is_empty();
            let field = search.field(ui, t!("palette-hint"), true);
            let hits = search.rank(entries.iter().map(|entry| &entry.label));
            let mut chosen = search.navigate(&field, hits.len()).map(|place| hits[place]);
            let height = (tokens.row * VISIBLE_ROWS).min(ctx.content_rect().height() - 160.0);
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (place, &index) in hits.iter().enumerate() {
                    let entry = &entries[index];
                    let row = Row::new(&entry.label).icon(entry.icon).detail(&entry.detail);
                    let row = row.selected(place == search.cursor).show(ui);
                    if place == search.cursor && (search.moved || opened) {
                        row.scroll_to_me(None);
                    }
                    chosen = chosen.or(row.clicked().then_some(index));
                }
                if hits.is_empty() {
                    egui::Frame::new().inner_margin(GAP).show(ui, |ui| ui.label(muted(t!("palette-nothing"))));
                }
            });
            chosen
        });
        if modal.inner.is_some() || modal.should_close() {
            self.0 = None;
            ctx.request_repaint();
        }
        match modal.inner.map(|index| entries.swap_remove(index).target) {
            None => return,
            Some(Target::Command(command)) => return cx.ask(Intent::Command(command)),
            Some(Target::Agent(agent)) => {
                let page = if cx.nav.page.needs_project() { cx.nav.page } else { Page::Chat };
                cx.ask(Intent::Command(Command::Go(page)));
                cx.nav.agent = Some(agent);
            }
            Some(Target::Project(project)) => {
                cx.nav.project = Some(project);
                cx.nav.agent = None;
            }
        }
        if !cx.nav.page.needs_project() {
            cx.nav.page = Page::Chat;
        }
    }
}
