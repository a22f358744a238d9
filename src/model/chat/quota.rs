//! The limits on the account's use of the models.

use crate::base::Time;

/// The windows of the account's main limit, such as five hours and a week.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Quota {
    pub windows: Vec<QuotaWindow>,
}

/// What the account has besides its [`Quota`]. It is only shown, and holds up no run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OtherLimits {
    /// The limits that single models have, by their names.
    pub of_models: Vec<(String, Vec<QuotaWindow>)>,
    /// The cap that a workspace has put on this user's spending.
    pub spending_cap: Option<QuotaWindow>,
    pub credits: Option<Credits>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Credits {
    Unlimited,
    /// There are some, but the account does not say how many.
    Available,
    /// Rounded to whole credits.
    Balance(u64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QuotaWindow {
    pub used_percent: f64,
    pub minutes: Option<u32>,
    pub resets: Option<Time>,
}

impl Quota {
    /// Until when some window has no more than `percent` left.
    pub fn low_until(&self, percent: u8, now: Time) -> Option<Time> {
        let low = self.windows.iter().filter(|window| 100.0 - window.used_percent <= f64::from(percent));
        low.filter_map(|window| window.resets).filter(|resets| *resets > now).max()
    }
}
