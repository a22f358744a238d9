//! A depth-first walk that needs no recursion, so that no chain of nodes is too long for it.

pub struct Walk {
    /// The indices that were reached, each after all that it leads to, loops aside.
    pub finished: Vec<usize>,
    /// The steps `(from, to)` that close a loop.
    pub back: Vec<(usize, usize)>,
}

/// Walks the indices `0..count` from each of `roots` in turn.
pub fn walk<I: Iterator<Item = usize>>(
    count: usize,
    roots: impl IntoIterator<Item = usize>,
    next: impl Fn(usize) -> I,
) -> Walk {
    let mut seen = vec![false; count];
    let mut open = vec![false; count];
    let mut found = Walk { finished: Vec::new(), back: Vec::new() };
    for root in roots {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        open[root] = true;
        let mut path = vec![(root, next(root))];
        while let Some((from, onward)) = path.last_mut() {
            let from = *from;
            match onward.next() {
                Some(to) if open[to] => found.back.push((from, to)),
                Some(to) if seen[to] => {}
                Some(to) => {
                    (seen[to], open[to]) = (true, true);
                    path.push((to, next(to)));
                }
                None => {
                    open[from] = false;
                    found.finished.push(from);
                    path.pop();
                }
            }
        }
    }
    found
}
