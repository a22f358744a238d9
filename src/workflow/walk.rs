//! A depth-first walk that needs no recursion, so that no chain of nodes is too long for it.

pub struct Walk<T> {
    /// The indices that were reached, each after all that it leads to, loops aside.
    pub finished: Vec<T>,
    /// The steps `(from, to)` that close a loop.
    pub back: Vec<(T, T)>,
}

/// Walks the indices `0..count` from each of `roots` in turn.
pub fn walk<T: Copy + Into<usize>, I: Iterator<Item = T>>(
    count: usize,
    roots: impl IntoIterator<Item = T>,
    next: impl Fn(T) -> I,
) -> Walk<T> {
    let place = |index: T| -> usize { index.into() };
    let mut seen = vec![false; count];
    let mut open = vec![false; count];
    let mut found = Walk { finished: Vec::new(), back: Vec::new() };
    for root in roots {
        if std::mem::replace(&mut seen[place(root)], true) {
            continue;
        }
        open[place(root)] = true;
        let mut path = vec![(root, next(root))];
        while let Some((from, onward)) = path.last_mut() {
            let from = *from;
            match onward.next() {
                Some(to) if open[place(to)] => found.back.push((from, to)),
                Some(to) if seen[place(to)] => {}
                Some(to) => {
                    seen[place(to)] = true;
                    open[place(to)] = true;
                    path.push((to, next(to)));
                }
                None => {
                    open[place(from)] = false;
                    found.finished.push(from);
                    path.pop();
                }
            }
        }
    }
    found
}
