//! The names of a graph's nodes, wires and outputs. They hold only for the workflow that they were taken from.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

macro_rules! index {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub usize);

        impl From<$name> for usize {
            fn from(index: $name) -> usize {
                index.0
            }
        }

        impl<T> Index<$name> for Vec<T> {
            type Output = T;

            fn index(&self, index: $name) -> &T {
                &self.as_slice()[index.0]
            }
        }

        impl<T> IndexMut<$name> for Vec<T> {
            fn index_mut(&mut self, index: $name) -> &mut T {
                &mut self.as_mut_slice()[index.0]
            }
        }
    };
}

index! {
    /// A place in a workflow's nodes, or in a list with one item for each of them.
    NodeIndex
}

index! {
    /// A place in a workflow's wires, or in a list with one item for each of them.
    WireIndex
}

/// The output by which a wire or a result leaves its node. It is stored as whether it is the second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "bool", into = "bool")]
pub enum OutputPort {
    /// The only one, or a Check's `pass`.
    #[default]
    First,
    /// `fail`, `done` or `rejected`.
    Second,
}

impl OutputPort {
    pub const BOTH: [Self; 2] = [Self::First, Self::Second];

    pub fn is_second(self) -> bool {
        self == Self::Second
    }

    /// Its place in [`super::Kind::outputs`].
    pub fn position(self) -> usize {
        usize::from(self.is_second())
    }
}

impl From<bool> for OutputPort {
    fn from(is_second: bool) -> Self {
        if is_second { Self::Second } else { Self::First }
    }
}

impl From<OutputPort> for bool {
    fn from(port: OutputPort) -> bool {
        port.is_second()
    }
}
