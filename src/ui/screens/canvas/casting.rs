//! The choice of which of the project's agents play a template's roles.

use std::collections::HashMap;

use egui::Ui;

use crate::base::AgentId;
use crate::base::text::same_name;
use crate::t;
use crate::ui::widgets::{Field, caption, select};
use crate::workflow::{Agent, Workflow, merge};

/// By the role's name. A role that is not cast goes to a new agent, or to its namesake.
#[derive(Default)]
pub struct Casting(HashMap<String, Option<AgentId>>);

impl Casting {
    pub fn apply(&self, template: &Workflow, project: &Workflow) -> Workflow {
        let mut cast = template.clone();
        for (role, own) in self.0.iter().filter_map(|(role, id)| Some((role, project.agent(id.as_ref()?)?))) {
            merge::cast(&mut cast, role, own);
        }
        cast
    }

    /// A list for each role, if the project has agents to offer. Returns whether a choice changed.
    pub fn show(&mut self, ui: &mut Ui, template: &Workflow, project: &Workflow) -> bool {
        if template.agents.iter().all(|role| Self::candidates(role, template, project).next().is_none()) {
            return false;
        }
        let mut changed = false;
        ui.columns(template.agents.len(), |cells| {
            for (ui, role) in cells.iter_mut().zip(&template.agents) {
                let mut chosen = self.0.remove(&role.name).flatten();
                let namesake = project.agent_named(&role.name).filter(|own| merge::is_same_job(own, role));
                let mut options = vec![(None, namesake.map_or_else(|| t!("canvas-cast-new"), |own| own.name.clone()))];
                let is_free = |own: &&Agent| self.0.values().flatten().all(|taken| *taken != own.id);
                let free = Self::candidates(role, template, project).filter(is_free);
                options.extend(free.map(|own| (Some(own.id.clone()), own.name.clone())));
                let field = Field::new(t!("canvas-cast-role", role = &role.name));
                changed |= field.show(ui, |ui| select(ui, &mut chosen, &options)).changed();
                self.0.insert(role.name.clone(), chosen);
            }
        });
        ui.label(caption(t!("canvas-cast-help")));
        changed
    }

    /// An agent that bears the name of a role can play no other, since names are what the nodes refer to.
    fn candidates<'a>(
        role: &'a Agent,
        template: &'a Workflow,
        project: &'a Workflow,
    ) -> impl Iterator<Item = &'a Agent> {
        let fits = move |own: &&Agent| match template.agent_named(&own.name) {
            Some(_) => same_name(&own.name, &role.name) && !merge::is_same_job(own, role),
            None => true,
        };
        project.agents.iter().filter(move |own| !own.hidden && own.manager == role.manager).filter(fits)
    }
}
