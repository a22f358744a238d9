//! An agent's colour and initials, which are the same wherever the agent appears.

use egui::{Align2, Color32, Context, Pos2, Rect, Sense, Ui, Vec2};

use super::theme;
use crate::workflow::Workflow;

#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    pub colour: Color32,
    pub initials: String,
}

impl Identity {
    /// Colours go by the place in the team, so that neighbours differ. An agent that has left the team is grey.
    pub fn of(ctx: &Context, team: &Workflow, name: &str) -> Self {
        let tokens = theme::tokens(ctx);
        let place = team.agents.iter().position(|agent| agent.name == name);
        let colour = place.map_or(tokens.muted, |place| tokens.agents[place % tokens.agents.len()]);
        Self { colour, initials: initials(name) }
    }

    /// Paints the initials on a square whose sides are `side` long.
    pub fn paint(&self, ui: &Ui, centre: Pos2, side: f32) {
        let tile = Rect::from_center_size(centre, Vec2::splat(side));
        ui.painter().rect_filled(tile, side / 4.0, theme::tokens(ui).tint(self.colour));
        let font = theme::semibold((side / 2.0).clamp(10.0, 11.0));
        ui.painter().text(centre, Align2::CENTER_CENTER, &self.initials, font, self.colour);
    }

    /// Takes room in a line of text.
    pub fn show(&self, ui: &mut Ui) {
        let (rect, _) = ui.allocate_exact_size(Vec2::splat(theme::LINE), Sense::hover());
        self.paint(ui, rect.center(), theme::LINE);
    }
}

/// Two characters that tell similar names apart: `CR` for Code Reviewer, `D2` for Dev2, `Pl` for Planner.
pub fn initials(name: &str) -> String {
    let mut words = name.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    let Some(first_word) = words.next() else { return name.chars().take(1).collect() };
    let capital = |word: &str| word.chars().next().and_then(|letter| letter.to_uppercase().next());
    let second = match words.next_back() {
        Some(last_word) => capital(last_word),
        None => {
            let mut rest = first_word.chars().skip(1);
            rest.clone().last().filter(char::is_ascii_digit).or_else(|| rest.next())
        }
    };
    capital(first_word).into_iter().chain(second).collect()
}
