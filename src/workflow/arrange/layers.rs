//! First drafts of an arrangement: the cards in layers, each layer after those that lead to it.

use super::grid::{Cell, Item, Link};
use crate::workflow::walk::walk;

/// How many cards may stand side by side, and how often the whole may be folded, in the drafts.
const COUNTS: [usize; 12] = [1, 2, 3, 4, 5, 6, 7, 9, 13, 19, 27, 39];

/// A cell for each card.
pub type Draft = Vec<(usize, Cell)>;

pub fn drafts(items: &[Item], links: &[Link]) -> Vec<Draft> {
    let layers = layers(items, links);
    let broadest = layers.iter().map(Vec::len).max().unwrap_or(0);
    let mut breadths: Vec<usize> = COUNTS.into_iter().map(|breadth| breadth.min(broadest).max(1)).collect();
    breadths.dedup();
    let mut drafts = Vec::new();
    for breadth in breadths {
        let rows: Vec<&[usize]> = layers.iter().flat_map(|layer| layer.chunks(breadth)).collect();
        let mut lengths: Vec<usize> = COUNTS.into_iter().map(|bands| rows.len().div_ceil(bands).max(2)).collect();
        lengths.dedup();
        for length in lengths {
            let downwards = folded(&rows, length);
            let across = downwards.iter().map(|&(card, [x, y])| (card, [y, x])).collect();
            drafts.push(downwards);
            drafts.push(across);
        }
    }
    drafts
}

/// Lays the rows downwards. After `length` of them it turns, and goes on upwards beside them.
fn folded(rows: &[&[usize]], length: usize) -> Draft {
    let mut draft = Vec::new();
    let mut left = 0;
    for (number, band) in rows.chunks(length).enumerate() {
        let breadth = band.iter().map(|row| row.len()).max().unwrap_or(0);
        for (step, row) in band.iter().enumerate() {
            let y = if number % 2 == 0 { step } else { length - 1 - step };
            let first = left + (breadth - row.len()) / 2;
            draft.extend(row.iter().zip(first..).map(|(&card, x)| (card, [2 * x as i32, 2 * y as i32])));
        }
        left += breadth;
    }
    draft
}

/// The cards of each layer, in the order of those that lead to them.
fn layers(items: &[Item], links: &[Link]) -> Vec<Vec<usize>> {
    let mut leaving = vec![Vec::new(); items.len()];
    let mut entering = leaving.clone();
    for link in links {
        leaving[link.from].push(link);
        entering[link.to].push(link);
    }
    let cards = (0..items.len()).filter(|&item| !items[item].is_label);
    let (loose, wired): (Vec<usize>, Vec<usize>) =
        cards.partition(|&card| leaving[card].is_empty() && entering[card].is_empty());
    let onward = |card: usize| leaving[card].iter().filter(|link| !link.back).map(|link| link.to);
    let mut order = walk(items.len(), wired.into_iter().rev(), |card| onward(card).rev()).finished;
    order.reverse();

    // A card that only a way back leads to stands beside the card where that way begins.
    let is_on_way_back = |card: usize| entering[card].iter().all(|link| link.back);
    let mut depths = vec![0; items.len()];
    for _ in 0..2 {
        for &card in &order {
            let sources = entering[card].iter();
            let depth = if is_on_way_back(card) {
                sources.map(|link| depths[link.from]).min()
            } else {
                sources.filter(|link| !link.back).map(|link| depths[link.from] + 1).max()
            };
            depths[card] = depth.unwrap_or(0);
        }
    }
    for &card in order.iter().filter(|&&card| entering[card].is_empty()) {
        depths[card] = onward(card).map(|next| depths[next].max(1) - 1).min().unwrap_or(0);
    }

    let mut layers = vec![Vec::new(); depths.iter().max().map_or(0, |deepest| deepest + 1)];
    order.into_iter().for_each(|card| layers[depths[card]].push(card));
    let mut places = vec![0.0_f32; items.len()];
    for layer in &mut layers {
        let wish = |card: usize| {
            let sources = entering[card].iter().filter(|link| !link.back);
            let sum: f32 = sources.clone().map(|link| places[link.from]).sum();
            if is_on_way_back(card) { f32::MAX } else { sum / sources.count() as f32 }
        };
        layer.sort_by(|&a, &b| wish(a).total_cmp(&wish(b)));
        for (place, &card) in layer.iter().enumerate() {
            places[card] = place as f32 - layer.len() as f32 / 2.0;
        }
    }
    layers.push(loose);
    layers
}
