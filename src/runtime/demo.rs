//! The demo project: a Builder, a Reviewer and a manager on the simulated backend.

use super::{Handle, Pending, random_id};
use crate::base::ProjectId;
use crate::model::backend::BackendId;
use crate::model::project::Project;
use crate::project::files::unwritable;
use crate::project::folder;
use crate::workflow::file;

impl Handle {
    /// The demo project in the user's language, as they left it. It is made on first use.
    pub fn open_demo(&self) -> Pending<ProjectId> {
        self.task(|handle| async move {
            let (lang, home) = handle.with(|runtime| Ok((runtime.language(), runtime.options.home.clone()))).await?;
            let mut workflow = file::parse(
                lang.pick(include_str!("../../assets/demo/en.json"), include_str!("../../assets/demo/de.json")),
            )?;
            workflow.agents.iter_mut().for_each(|agent| agent.id = random_id().into());
            let place = home.join("demo").join(lang.pick("en", "de"));
            let make_folder = move || {
                std::fs::create_dir_all(&place).map_err(|cause| unwritable(&place, cause))?;
                crate::backend::simulated::write_demo_file(&place).map_err(|cause| unwritable(&place, cause))?;
                folder::canonical(&place)
            };
            let folder = handle.blocking(make_folder).await?;
            let project = Project {
                id: random_id().into(),
                name: workflow.name.clone(),
                folder,
                lang,
                workflow,
                demo: true,
                backend: BackendId::Simulated,
                ..Project::default()
            };
            handle.with(move |runtime| runtime.add_project(&project)).await
        })
    }

    /// Makes the demo's turns take no time.
    pub fn hurry_demo(&self) {
        self.post(|runtime| runtime.simulated().hurry());
    }
}
