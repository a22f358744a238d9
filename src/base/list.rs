//! Small operations on lists that several modules share.

/// Moves the item at `from` in front of the one that is now at `gap`. A `gap` of the list's length puts it last.
pub fn move_to_gap<T>(list: &mut Vec<T>, from: usize, gap: usize) {
    let item = list.remove(from);
    list.insert(if from < gap { gap - 1 } else { gap }, item);
}
