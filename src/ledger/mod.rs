//! Jobs, tasks and their dispatch rules.
